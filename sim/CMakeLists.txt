find_package(FastFloat REQUIRED)
find_package(hwy REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)

# What the renderer may use too: the vocabulary, and the GPU's facade. It knows no model.
add_library(motes_core STATIC
  core/buffer.cpp core/parameters.cpp core/platform.cpp core/platform_child.cpp core/scene.cpp core/state.cpp
  core/statistics.cpp core/text.cpp core/timeline.cpp cuda/monitor.cpp)
target_link_libraries(motes_core PUBLIC motes_options fmt::fmt PRIVATE FastFloat::fast_float ${CMAKE_DL_LIBS})
if(MOTES_CUDA)
  target_sources(motes_core PRIVATE cuda/gpu.cpp cuda/probe.cu)
  target_link_libraries(motes_core PUBLIC CUDA::cudart_static)
else()
  target_sources(motes_core PRIVATE cuda/gpu_absent.cpp)
endif()

add_library(motes_sim STATIC
  accuracy.cpp ceilings.cpp diagnostics.cpp machine.cpp simulation.cpp touch.cpp
  cpu/ceilings.cpp cpu/parallel.cpp cpu/sort.cpp
  io/body_table.cpp io/columns.cpp io/delimited.cpp io/file.cpp io/gadget.cpp io/input.cpp io/ply.cpp io/ply_header.cpp
  io/recognise.cpp io/scene_read.cpp io/scene_write.cpp io/snapshot.cpp io/table.cpp io/table_layout.cpp io/tipsy.cpp
  io/toml_keys.cpp io/vtk.cpp
  models/registry.cpp
  scenes/catalogue.cpp scenes/from_bodies.cpp scenes/open.cpp scenes/save.cpp)
target_link_libraries(motes_sim PUBLIC motes_core
  PRIVATE FastFloat::fast_float hwy::hwy OpenMP::OpenMP_CXX tomlplusplus::tomlplusplus ZLIB::ZLIB)

# Vectors of unknown length cannot be members of a struct, and these variants of AVX-512 add nothing for floats.
set(MOTES_SIMD_TARGETS
    "HWY_DISABLED_TARGETS=(HWY_ALL_SVE|HWY_RVV|HWY_AVX10_2|HWY_AVX3_SPR|HWY_AVX3_ZEN4|HWY_AVX3_DL|HWY_SSSE3)"
    CACHE INTERNAL "")
target_compile_definitions(motes_sim PRIVATE "${MOTES_SIMD_TARGETS}")

set_source_files_properties(cpu/ceilings.cpp PROPERTIES COMPILE_OPTIONS "${MOTES_LOOP_FLAGS}")
if(MOTES_CUDA)
  target_sources(motes_sim PRIVATE cuda/ceilings.cu cuda/sort.cu cuda/totals.cu cuda/touch.cu)
endif()

include(models/Models.cmake)

motes_unite(motes_core)
motes_unite(motes_sim)

# What other projects link: one header, and a shared library that keeps all the above to itself.
add_library(motes_library SHARED library.cpp)
add_library(motes::sim ALIAS motes_library)
target_link_libraries(motes_library PRIVATE motes_sim)
target_compile_definitions(motes_library PRIVATE MOTES_BUILDING_LIBRARY)
target_compile_features(motes_library PUBLIC cxx_std_20)
target_include_directories(motes_library PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:include>)
target_link_options(motes_library PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
set_target_properties(motes_library PROPERTIES EXPORT_NAME sim OUTPUT_NAME motes-sim CXX_VISIBILITY_PRESET hidden)
set_target_properties(motes_core motes_sim PROPERTIES POSITION_INDEPENDENT_CODE ON)
