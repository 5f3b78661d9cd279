# The Python module. pip builds it through pyproject.toml, and `./motes python` directly.
cmake_minimum_required(VERSION 3.25)
project(MotesPython LANGUAGES C CXX)

set(MOTES_BUILD_FOLDER "" CACHE PATH "A finished build of Motes to use, in place of building it again")
if(MOTES_BUILD_FOLDER)
  include("${MOTES_BUILD_FOLDER}/built-targets.cmake")
  install(SCRIPT "${MOTES_BUILD_FOLDER}/cmake_install.cmake")
else()
  # The libraries stay in the environment that pip installs into.
  set(MOTES_PROGRAM ON)
  set(MOTES_BUNDLE OFF)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
  list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
  add_subdirectory(.. core)
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.10 CONFIG REQUIRED)

nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS module.cpp)
target_link_libraries(_core PRIVATE motes::sim)
file(STRINGS ../CMakeLists.txt project_line REGEX "^project\\(Motes ")
string(REGEX MATCH "[0-9.]+" version "${project_line}")
target_compile_definitions(_core PRIVATE MOTES_VERSION="${version}")
target_compile_options(_core PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-Wall -Wextra>)
set_target_properties(_core PROPERTIES INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/lib/motes")
install(TARGETS _core DESTINATION .)

if(SKBUILD AND MOTES_BUILD_FOLDER AND LINUX)
  install(CODE "execute_process(COMMAND [[${Python_EXECUTABLE}]] [[${PROJECT_SOURCE_DIR}/isolate_libraries.py]]
                                \"\${CMAKE_INSTALL_PREFIX}\" COMMAND_ERROR_IS_FATAL ANY)")
elseif(NOT SKBUILD AND MOTES_BUILD_FOLDER)
  # A package of links, so that edits to the Python files take effect at once.
  set(package "${PROJECT_BINARY_DIR}/motes")
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
  file(MAKE_DIRECTORY "${package}/bin")
  file(CREATE_LINK "${MOTES_BUILD_FOLDER}/motes" "${package}/bin/motes" SYMBOLIC)
  include(../cmake/Glob.cmake)
  motes_glob(files motes/*.py*)
  foreach(path IN LISTS files)
    cmake_path(GET path FILENAME name)
    file(CREATE_LINK "${path}" "${package}/${name}" SYMBOLIC)
  endforeach()
endif()
