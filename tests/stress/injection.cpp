#include "tests/stress/injection.hpp"

#include <atomic>
#include <mutex>
#include <new>
#include <set>
#include <utility>

#if MOTES_CUDA
#include <cuda_runtime_api.h>
#endif

#include "render/gl/gl.hpp"

namespace motes::test {
namespace {

struct LiveBuffers {
  std::mutex mutex;
  std::set<const void*> addresses;

  void* add(void* address) {
    const std::scoped_lock lock(mutex);
    if (address != nullptr) addresses.insert(address);
    return address;
  }
  void remove(const void* address) {
    const std::scoped_lock lock(mutex);
    addresses.erase(address);
  }
} buffers;

// Global, because the functions that are replaced take no context argument.
struct Plan {
  std::atomic<bool> armed = false;
  std::atomic<Fault> fault{};
  std::atomic<int> spared = 0;
  std::atomic<int> left = 0;
  std::atomic<bool> happened = false;
  std::string text;

  PFNGLBUFFERDATAPROC buffer_data = nullptr;
  PFNGLGETERRORPROC get_error = nullptr;
  PFNGLSHADERSOURCEPROC shader_source = nullptr;
  PFNGLGETFLOATVPROC get_floats = nullptr;
  PFNGLDRAWARRAYSPROC draw_arrays = nullptr;
  GLenum opengl_error = GL_NO_ERROR;
} plan;

bool should_fail(Fault fault, std::size_t bytes = SIZE_MAX) {
  if (!plan.armed || plan.fault != fault || bytes < 1 << 18 || plan.spared-- > 0 || plan.left-- <= 0)
    return false;
  return plan.happened = true;
}

[[maybe_unused]] bool gpu_is_lost() {
  return plan.armed && plan.fault == Fault::lost_gpu && plan.happened;
}

}  // namespace

Injected::Injected(Fault fault, int spared, int most, std::string text) {
  plan.fault = fault;
  plan.spared = spared;
  plan.left = most;
  plan.happened = false;
  plan.text = std::move(text);
  plan.buffer_data =
      std::exchange(glad_glBufferData, [](GLenum target, GLsizeiptr bytes, const void* data, GLenum usage) {
        if (should_fail(Fault::opengl_memory, static_cast<std::size_t>(bytes))) {
          plan.opengl_error = GL_OUT_OF_MEMORY;
        } else {
          plan.buffer_data(target, bytes, data, usage);
        }
      });
  plan.get_error = std::exchange(glad_glGetError, [] {
    return plan.opengl_error != GL_NO_ERROR ? std::exchange(plan.opengl_error, GL_NO_ERROR) : plan.get_error();
  });
  plan.shader_source = std::exchange(
      glad_glShaderSource, [](GLuint shader, GLsizei, const GLchar* const* texts, const GLint* lengths) {
        std::string source(*texts, static_cast<std::size_t>(*lengths));
        if (source.find(plan.text) != std::string::npos && should_fail(Fault::shader))
          source += "\nnot a shader";
        const char* const whole = source.c_str();
        plan.shader_source(shader, 1, &whole, nullptr);
      });
  plan.get_floats = std::exchange(glad_glGetFloatv, [](GLenum name, GLfloat* values) {
    plan.get_floats(name, values);
    if (name == GL_POINT_SIZE_RANGE && plan.fault == Fault::point_size) values[1] = std::stof(plan.text);
  });
  plan.draw_arrays = std::exchange(glad_glDrawArrays, [](GLenum mode, GLint first, GLsizei count) {
    if (mode == GL_POINTS) should_fail(Fault::point_size);
    plan.draw_arrays(mode, first, count);
  });
  plan.armed = true;
}

Injected::~Injected() {
  plan.armed = false;
  glad_glBufferData = plan.buffer_data;
  glad_glGetError = plan.get_error;
  glad_glShaderSource = plan.shader_source;
  glad_glGetFloatv = plan.get_floats;
  glad_glDrawArrays = plan.draw_arrays;
}

bool Injected::happened() {
  return plan.happened;
}

std::size_t live_buffers() {
  const std::scoped_lock lock(buffers.mutex);
  return buffers.addresses.size();
}

// The linker's --wrap gives the names; tests/CMakeLists.txt lists them.
// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage)
extern "C" {

void* __real__Znwm(std::size_t);
void* __wrap__Znwm(std::size_t bytes) {
  if (should_fail(Fault::host_memory, bytes)) throw std::bad_alloc();
  return __real__Znwm(bytes);
}

void* __real__ZnwmSt11align_val_tRKSt9nothrow_t(std::size_t, std::align_val_t, const std::nothrow_t&);
void* __wrap__ZnwmSt11align_val_tRKSt9nothrow_t(std::size_t bytes, std::align_val_t alignment,
                                                const std::nothrow_t& tag) {
  return should_fail(Fault::host_memory, bytes)
             ? nullptr
             : buffers.add(__real__ZnwmSt11align_val_tRKSt9nothrow_t(bytes, alignment, tag));
}

void __real__ZdlPvSt11align_val_t(void*, std::align_val_t);
void __wrap__ZdlPvSt11align_val_t(void* data, std::align_val_t alignment) {
  buffers.remove(data);
  __real__ZdlPvSt11align_val_t(data, alignment);
}

#if MOTES_CUDA
cudaError_t __real_cudaMalloc(void**, std::size_t);
cudaError_t __wrap_cudaMalloc(void** data, std::size_t bytes) {
  if (gpu_is_lost()) return cudaErrorIllegalAddress;
  const cudaError_t status =
      __real_cudaMalloc(data, should_fail(Fault::device_memory, bytes) ? 1ULL << 50U : bytes);
  if (status == cudaSuccess) buffers.add(*data);
  return status;
}

cudaError_t __real_cudaFree(void*);
cudaError_t __wrap_cudaFree(void* data) {
  buffers.remove(data);
  return __real_cudaFree(data);
}

cudaError_t __real_cudaFreeHost(void*);
cudaError_t __wrap_cudaFreeHost(void* data) {
  buffers.remove(data);
  return __real_cudaFreeHost(data);
}

cudaError_t __real_cudaStreamSynchronize(cudaStream_t);
cudaError_t __wrap_cudaStreamSynchronize(cudaStream_t stream) {
  const cudaError_t result = __real_cudaStreamSynchronize(stream);
  return should_fail(Fault::lost_gpu) ? cudaErrorIllegalAddress : result;
}

cudaError_t __real_cudaStreamQuery(cudaStream_t);
cudaError_t __wrap_cudaStreamQuery(cudaStream_t stream) {
  return gpu_is_lost() ? cudaErrorIllegalAddress : __real_cudaStreamQuery(stream);
}

cudaError_t __real_cudaGetLastError();
cudaError_t __wrap_cudaGetLastError() {
  const cudaError_t result = __real_cudaGetLastError();
  if (should_fail(Fault::launch_memory)) return cudaErrorMemoryAllocation;
  if (should_fail(Fault::launch_refused)) return cudaErrorLaunchOutOfResources;
  return gpu_is_lost() ? cudaErrorIllegalAddress : result;
}

cudaError_t __real_cudaMallocHost(void**, std::size_t);
cudaError_t __wrap_cudaMallocHost(void** data, std::size_t bytes) {
  if (should_fail(Fault::device_memory, bytes)) return cudaErrorMemoryAllocation;
  const cudaError_t status = __real_cudaMallocHost(data, bytes);
  if (status == cudaSuccess) buffers.add(*data);
  return status;
}

cudaError_t __real_cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t*, GLuint, unsigned);
cudaError_t __wrap_cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t* resource, GLuint buffer,
                                                unsigned flags) {
  return should_fail(Fault::registering) ? cudaErrorOperatingSystem
                                         : __real_cudaGraphicsGLRegisterBuffer(resource, buffer, flags);
}

cudaError_t __real_cudaGraphicsMapResources(int, cudaGraphicsResource_t*, cudaStream_t);
cudaError_t __wrap_cudaGraphicsMapResources(int count, cudaGraphicsResource_t* resources, cudaStream_t stream) {
  return should_fail(Fault::mapping) ? cudaErrorUnknown
                                     : __real_cudaGraphicsMapResources(count, resources, stream);
}
#endif
}
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)

}  // namespace motes::test
