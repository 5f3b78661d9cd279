# The compiler and the libraries behind `./motes web`. Only the libraries' headers are used.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - emscripten=4.0.9 # it brings Node.js
  - cmake>=3.25
  - ninja
  - glm
  - libhwy>=1.2
  - tomlplusplus
  - nlohmann_json
  - fmt
  - fast_float
  - utfcpp
  - zlib
  - webgpu-headers=0.0.0.2024.11.12.bac5208 # as in environment.yml
