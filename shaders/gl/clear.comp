#version 430 core

layout(local_size_x = 256) in;

layout(std430, binding = 1) writeonly restrict buffer Words { uint words[]; };

uniform uint count;

void main() {
  for (uint i = gl_GlobalInvocationID.x; i < count; i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) words[i] = 0u;
}
