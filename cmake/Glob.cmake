# motes_glob(VARIABLE PATTERN...) lists files, and reconfigures when their folders change. CMake's own CONFIGURE_DEPENDS
# would make every build look as if it had work to do.
function(motes_glob variable)
  file(GLOB files ${ARGN})
  foreach(pattern IN LISTS ARGN)
    get_filename_component(folder_pattern "${pattern}" DIRECTORY)
    file(GLOB folders LIST_DIRECTORIES true "${folder_pattern}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folders})
  endforeach()
  set(${variable} ${files} PARENT_SCOPE)
endfunction()
