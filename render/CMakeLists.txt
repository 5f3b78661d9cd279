find_package(glad REQUIRED)
find_package(glfw3 REQUIRED)
find_package(glm REQUIRED)
find_package(OpenGL COMPONENTS EGL)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PNG REQUIRED)

add_library(motes_render STATIC
  camera.cpp cloud.cpp delivery.cpp gl.cpp lines.cpp matter.cpp offscreen.cpp pixel_pass.cpp png.cpp program.cpp
  record_buffers.cpp renderer.cpp scenery.cpp software_cloud.cpp starlight.cpp surface.cpp timer.cpp uploader.cpp window.cpp
  $<IF:$<BOOL:${MOTES_CUDA}>,interop.cpp,interop_absent.cpp>)
target_link_libraries(motes_render PUBLIC motes_core glad::glad glm::glm PRIVATE glfw OpenMP::OpenMP_CXX PNG::PNG)

if(TARGET OpenGL::EGL)
  target_sources(motes_render PRIVATE headless_egl.cpp)
  target_link_libraries(motes_render PRIVATE OpenGL::EGL)
else()
  target_sources(motes_render PRIVATE headless_glfw.cpp)
endif()

motes_glob(shaders ../shaders/*)
motes_embed(motes_render shaders ${shaders})
motes_unite(motes_render)
