# Added to environment.yml for the GPU backend. CUDA 12.9 still targets the GTX 10 series, which CUDA 13 dropped.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=12.9
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-cccl
  - cuda-nvrtc
  - cuda-nvtx-dev
  - cuda-nvml-dev
