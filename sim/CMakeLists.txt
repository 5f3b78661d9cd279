find_package(FastFloat REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
include_directories(SYSTEM ${UTFCPP_INCLUDE_DIR})

# wgpu-native has no SONAME, so it is linked by its name and not by its path.
find_path(WGPU_INCLUDE_DIR wgpu.h PATH_SUFFIXES webgpu REQUIRED)
find_library(WGPU_LIBRARY wgpu_native REQUIRED)
add_library(motes_wgpu SHARED IMPORTED GLOBAL)
set_target_properties(motes_wgpu PROPERTIES IMPORTED_LOCATION "${WGPU_LIBRARY}" IMPORTED_IMPLIB "${WGPU_LIBRARY}"
                      IMPORTED_NO_SONAME ON INTERFACE_INCLUDE_DIRECTORIES "${WGPU_INCLUDE_DIR}")

# One static library per layer. Each links only those before it here.
# motes_add_layer(TARGET PATTERN...) compiles the matching files as one translation unit per folder or group.
function(motes_add_layer target)
  motes_glob(sources ${ARGN})
  list(FILTER sources EXCLUDE REGEX "[.]ptx[.]cu$")
  if(NOT MOTES_CUDA)
    list(FILTER sources EXCLUDE REGEX "[.]cu$")
  endif()
  add_library(${target} STATIC ${sources})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

# motes_embed_ptx(TARGET NAME SOURCE) embeds the kernels that typed laws are inserted into, as PTX for the oldest architecture.
function(motes_embed_ptx target name source)
  if(NOT MOTES_CUDA)
    return()
  endif()
  add_library(motes_${name} OBJECT ${source})
  target_link_libraries(motes_${name} PRIVATE motes_options fmt::fmt)
  set_target_properties(motes_${name} PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES ${MOTES_OLDEST_ARCHITECTURE}-virtual)
  add_custom_command(OUTPUT ${name}.ptx DEPENDS motes_${name} $<TARGET_OBJECTS:motes_${name}>
                     COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_OBJECTS:motes_${name}> ${name}.ptx VERBATIM)
  motes_embed(${target} ${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.ptx")
endfunction()

# Vectors of unknown length cannot be members of a struct, and these variants of AVX-512 add nothing for floats.
# A CPU without AVX2 uses SSE2, whose vectors are as wide as SSE4's.
set(MOTES_SIMD_TARGETS
    "HWY_DISABLED_TARGETS=(HWY_ALL_SVE|HWY_RVV|HWY_AVX10_2|HWY_AVX3_SPR|HWY_AVX3_ZEN4|HWY_AVX3_DL|HWY_SSSE3|HWY_SSE4)"
    CACHE INTERNAL "")
add_library(motes_simd INTERFACE)
target_link_libraries(motes_simd INTERFACE hwy::hwy)
target_compile_definitions(motes_simd INTERFACE "${MOTES_SIMD_TARGETS}")
target_compile_options(motes_simd INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-fopenmp-simd>)  # needs no runtime
motes_glob(simd_loops cpu/interpreter.cpp ceilings/cpu.cpp models/*/cpu.cpp models/*/*/cpu.cpp)
set_source_files_properties(${simd_loops} PROPERTIES COMPILE_OPTIONS "${MOTES_LOOP_FLAGS}")

# The part that the renderer also uses: utilities, the devices and the shared types, but no model.
motes_add_layer(motes_core base/*.cpp expression/*.cpp device/*.cpp device/cpu/*.cpp device/cuda/backend.cpp
                device/webgpu/*.cpp core/*.cpp solids/*.cpp)
target_link_libraries(motes_core PUBLIC motes_options fmt::fmt PRIVATE FastFloat::fast_float hwy::hwy Threads::Threads ${CMAKE_DL_LIBS}
                      motes_wgpu)
motes_glob(wgsl_files */*.wgsl device/webgpu/*.wgsl models/*/*.wgsl models/*/*/*.wgsl)
motes_embed(motes_core wgsl ${wgsl_files})
if(MOTES_CUDA)
  target_sources(motes_core PRIVATE device/cuda/graph.cpp device/cuda/runtime.cpp device/cuda/probe.cu)
  target_link_libraries(motes_core PUBLIC CUDA::cudart_static)
else()
  target_sources(motes_core PRIVATE device/cuda/absent.cpp)
endif()

motes_add_layer(motes_simulation cpu/*.cpp webgpu/*.cpp passes/*.cpp passes/*.cu simulation/*.cpp ceilings/*.cpp)
target_link_libraries(motes_simulation PUBLIC motes_core PRIVATE motes_simd)
motes_embed_ptx(motes_simulation formula_ptx passes/formula.ptx.cu)

motes_add_layer(motes_io io/*.cpp)
target_link_libraries(motes_io PUBLIC motes_core PRIVATE FastFloat::fast_float nlohmann_json::nlohmann_json ZLIB::ZLIB)
option(MOTES_ASSIMP "Divide the polygons of OBJ files with Assimp, if it is found" ON)
if(MOTES_ASSIMP)
  find_package(assimp CONFIG)
endif()
if(MOTES_ASSIMP AND assimp_FOUND)
  target_sources(motes_io PRIVATE io/assimp/polygons.cpp)
  target_link_libraries(motes_io PRIVATE assimp::assimp)
  set(MOTES_HAS_ASSIMP ON PARENT_SCOPE)
else()
  target_sources(motes_io PRIVATE io/assimp/absent.cpp)
endif()
option(MOTES_HDF5 "Read and write HDF5, if the library is found" ON)
if(MOTES_HDF5)
  find_package(HDF5 1.10.7 COMPONENTS C)
endif()
if(MOTES_HDF5 AND HDF5_FOUND)
  target_sources(motes_io PRIVATE io/hdf5/input_file.cpp io/hdf5/library.cpp io/hdf5/read.cpp
                                  io/hdf5/units.cpp io/hdf5/write.cpp)
  target_link_libraries(motes_io PRIVATE HDF5::HDF5)
  target_compile_definitions(motes_io INTERFACE MOTES_HDF5)
else()
  target_sources(motes_io PRIVATE io/hdf5/absent.cpp)
endif()

# The sort in cuda/ is compiled with the kernels that use it, since parsing CUB takes most of the time.
motes_add_layer(motes_models keys/*.cpp cuda/*.cu models/*.cpp models/*/*.cpp models/*/*.cu models/*/*/*.cpp models/*/*/*.cu)
target_link_libraries(motes_models PUBLIC motes_simulation motes_io PRIVATE FastFloat::fast_float motes_simd tomlplusplus::tomlplusplus)
motes_embed_ptx(motes_models pairs_ptx models/pairs/forces.ptx.cu)
motes_glob(model_scenes models/*/*.toml models/*/*/*.toml)
motes_embed(motes_models scenes ${model_scenes})

motes_add_layer(motes_sim scenes/*.cpp outputs/*.cpp)
target_link_libraries(motes_sim PUBLIC motes_models
  PRIVATE FastFloat::fast_float nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus ZLIB::ZLIB)

# There is no precompiled header here: with one, GCC mixes up the options that Highway pushes and pops.
motes_group(core base/*.cpp core/*.cpp device/*.cpp device/cpu/*.cpp device/cuda/*.cpp solids/*.cpp)
motes_group(simulation cpu/*.cpp passes/*.cpp simulation/*.cpp ceilings/*.cpp)
motes_group(gravity keys/*.cpp models/*.cpp models/sources/*.cpp models/field/*.cpp models/gravity/*.cpp models/gravity/*/*.cpp)
motes_group(container models/container/*.cpp models/container/*/*.cpp)
motes_group(gravity_kernels models/gravity/*.cu models/gravity/*/*.cu)
motes_group(container_kernels cuda/*.cu models/container/*/*.cu)
motes_group(io io/*.cpp io/hdf5/*.cpp)
# A folder's WebGPU code has a translation unit of its own, which rebuilds in seconds.
motes_glob(webgpu_sources passes/webgpu*.cpp models/*/webgpu*.cpp models/*/*/webgpu*.cpp)
foreach(source IN LISTS webgpu_sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${folder}_webgpu)
endforeach()
# The two lists stand alone, so that a test can link others in their place.
set_source_files_properties(device/all_backends.cpp models/all_models.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
foreach(layer motes_core motes_simulation motes_models motes_io motes_sim)
  motes_unite(${layer})
endforeach()

# What other projects link: one header, and a shared library that hides all the symbols above.
add_library(motes_library SHARED library/library.cpp library/options.cpp library/shared_arrays.cpp
            library/archive.cpp)
add_library(motes::sim ALIAS motes_library)
target_link_libraries(motes_library PRIVATE motes_sim)
target_compile_definitions(motes_library PRIVATE MOTES_BUILDING_LIBRARY)
target_compile_features(motes_library PUBLIC cxx_std_20)
target_include_directories(motes_library PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:include>)
target_link_options(motes_library PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
set_target_properties(motes_library PROPERTIES EXPORT_NAME sim OUTPUT_NAME motes-sim CXX_VISIBILITY_PRESET hidden)
motes_unite(motes_library)
