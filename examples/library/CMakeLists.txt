cmake_minimum_required(VERSION 3.25)
project(Orbit LANGUAGES CXX)

if(MOTES_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(motes GIT_REPOSITORY "${MOTES_GIT_URL}" GIT_TAG "${MOTES_GIT_TAG}")
  FetchContent_MakeAvailable(motes)
else()
  find_package(motes REQUIRED)
endif()

add_executable(orbit orbit.cpp)
target_link_libraries(orbit PRIVATE motes::sim)
