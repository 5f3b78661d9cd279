# motes_unite(TARGET) sets up a unity build with one translation unit per folder, since parsing headers dominates the
# build time. Names in unnamed namespaces must therefore be unique within a folder. Files with their own flags are
# compiled separately.
option(MOTES_UNITY "Unity build: compile each folder as one translation unit" ON)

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
