# The one registration. Each name is a folder here, whose params.hpp declares NAME::model.
set(models field nbody tree grains fluid)

motes_glob(model_sources models/*/*.cpp)
motes_glob(model_loops models/*/cpu.cpp)
motes_glob(model_kernels models/*/*.cu)
motes_glob(model_scenes models/*/*.toml)

target_sources(motes_sim PRIVATE ${model_sources})
set_source_files_properties(${model_loops} PROPERTIES COMPILE_OPTIONS "${MOTES_LOOP_FLAGS}")
if(MOTES_CUDA)
  target_sources(motes_sim PRIVATE ${model_kernels})
endif()
motes_embed(motes_sim scenes ${model_scenes})

list(TRANSFORM models REPLACE "(.+)" "#include \"sim/models/\\1/params.hpp\"\n" OUTPUT_VARIABLE includes)
list(TRANSFORM models REPLACE "(.+)" "&\\1::model, " OUTPUT_VARIABLE addresses)
list(JOIN includes "" includes)
list(JOIN addresses "" addresses)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/models.hpp"
     CONTENT "${includes}namespace motes { constexpr std::array models{${addresses}}; }\n")
