# Version 1 of GLAD comes as a library, and version 2 generates one.
find_package(glad NAMES glad Glad CONFIG REQUIRED)
if(NOT TARGET glad::glad)
  glad_add_library(motes_glad STATIC REPRODUCIBLE QUIET API gl:core=4.6 EXTENSIONS GL_ARB_buffer_storage)
  set_target_properties(motes_glad PROPERTIES SYSTEM ON)
  add_library(glad::glad ALIAS motes_glad)
endif()
find_package(glfw3 REQUIRED)
find_package(glm REQUIRED)
find_package(libjpeg-turbo 3 REQUIRED)
find_package(OpenGL COMPONENTS EGL)
find_package(PNG REQUIRED)

motes_glob(render_sources ./*.cpp */*.cpp)
list(FILTER render_sources EXCLUDE REGEX "/(headless_|interop)[a-z_]*[.]cpp$")
add_library(motes_render STATIC ${render_sources}
  $<IF:$<BOOL:${MOTES_CUDA}>,gl/interop.cpp,gl/interop_absent.cpp>)
target_link_libraries(motes_render PUBLIC motes_core glad::glad glm::glm
  PRIVATE glfw libjpeg-turbo::turbojpeg PNG::PNG)

if(TARGET OpenGL::EGL)
  target_sources(motes_render PRIVATE gl/headless_egl.cpp)
  target_link_libraries(motes_render PRIVATE OpenGL::EGL)
else()
  target_sources(motes_render PRIVATE gl/headless_glfw.cpp)
endif()

# Shaders are found by their file names, without their folders.
motes_glob(shaders ../shaders/*/*.* ../shaders/water/software/*.*)
motes_embed(motes_render shaders ${shaders} ../sim/core/particle_light.glsl ../sim/core/splat.glsl)
motes_group(render ./*.cpp */*.cpp)
motes_unite(motes_render)
