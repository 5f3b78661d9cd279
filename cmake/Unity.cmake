# motes_unite(TARGET) compiles the C++ files of each folder as one, since parsing headers is most of a build.
# Names in a folder's unnamed namespaces must so differ. Files with flags of their own stay apart.
option(MOTES_UNITY "Compile each folder's files together" ON)

function(motes_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${MOTES_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    get_filename_component(folder "${source}" ABSOLUTE)
    get_filename_component(folder "${folder}" DIRECTORY)
    get_filename_component(folder "${folder}" NAME)
    if(NOT folder STREQUAL "embedded")
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${folder}")
    endif()
  endforeach()
endfunction()
