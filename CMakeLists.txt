cmake_minimum_required(VERSION 3.25)
project(Motes VERSION 0.1.0 LANGUAGES C CXX)

option(MOTES_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Timings of any other build mislead" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

include(cmake/Toolchain.cmake)
include(cmake/Embed.cmake)
include(cmake/Glob.cmake)
include(cmake/Unity.cmake)

find_package(fmt REQUIRED)

add_subdirectory(sim)
add_subdirectory(render)
add_subdirectory(app)
if(MOTES_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
