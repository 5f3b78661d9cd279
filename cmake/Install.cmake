# Install rules for `cmake --install` and CPack: the program, the library with its header, and the manual.
include(CMakePackageConfigHelpers)

set(conda_found OFF)
if(LINUX AND EXISTS "$ENV{CONDA_PREFIX}/conda-meta")
  set(conda_found ON)
endif()
option(MOTES_BUNDLE "Install the conda environment's libraries and their licences too" ${conda_found})

# Libraries go in a private folder, so that bundled ones do not shadow the system's for other programs.
set(library_folder lib/motes)
set_target_properties(motes PROPERTIES INSTALL_RPATH "$ORIGIN/../${library_folder}")
set_target_properties(motes_library PROPERTIES INSTALL_RPATH "$ORIGIN")
if(APPLE)
  set_target_properties(motes motes_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()

install(TARGETS motes DESTINATION bin)
install(TARGETS motes_library EXPORT motes LIBRARY DESTINATION ${library_folder} ARCHIVE DESTINATION ${library_folder})
install(FILES include/motes/sim.hpp DESTINATION include/motes)
install(EXPORT motes FILE motesConfig.cmake NAMESPACE motes:: DESTINATION lib/cmake/motes)
# For python/CMakeLists.txt, which builds against a finished build.
export(TARGETS motes motes_library NAMESPACE motes:: FILE "${PROJECT_BINARY_DIR}/built-targets.cmake")
write_basic_package_version_file(motesConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/motesConfigVersion.cmake" DESTINATION lib/cmake/motes)
install(FILES README.md LICENSE DESTINATION share/doc/motes)
install(DIRECTORY docs examples DESTINATION share/doc/motes PATTERN ".*" EXCLUDE PATTERN __pycache__ EXCLUDE)

if(MOTES_BUNDLE)
  set(MOTES_ENVIRONMENT "$ENV{CONDA_PREFIX}" CACHE PATH "The conda environment that Motes is built in")
  # A consumer may link against an older libstdc++ than the bundled one, which is the one loaded at run time.
  target_link_options(motes_library INTERFACE $<INSTALL_INTERFACE:LINKER:--allow-shlib-undefined>)
  install(CODE "
    set(environment [[${MOTES_ENVIRONMENT}]])
    set(program [[$<TARGET_FILE:motes>]])
    set(library_folder ${library_folder})
    set(with_cuda ${MOTES_CUDA})
    set(CMAKE_OBJDUMP [[${CMAKE_OBJDUMP}]])")
  install(SCRIPT cmake/Bundle.cmake)
endif()

set(CPACK_PACKAGE_NAME motes)
string(TOLOWER "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_SYSTEM_NAME)
set(CPACK_GENERATOR TGZ)
include(CPack)
