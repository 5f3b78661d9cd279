# A unity build, since parsing headers dominates the build time. Names in unnamed namespaces must therefore be unique
# within a translation unit. Files with their own flags are compiled separately.
option(MOTES_UNITY "Unity build: compile each folder as one translation unit" ON)

# motes_group(NAME PATTERN...) puts these files in one translation unit, in place of those of their folders.
function(motes_group name)
  motes_glob(sources ${ARGN})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
endfunction()

# motes_unite(TARGET) gives each folder of the target's other C++ files a translation unit.
function(motes_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${MOTES_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    get_filename_component(folder "${source}" ABSOLUTE)
    get_filename_component(folder "${folder}" DIRECTORY)
    get_filename_component(folder "${folder}" NAME)
    get_source_file_property(group "${source}" UNITY_GROUP)
    if(NOT group AND NOT folder STREQUAL "embedded")
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${folder}")
    endif()
  endforeach()
endfunction()
