# The compiler and the libraries, for machines with no root or an older system:
#   micromamba create -f environment.yml && micromamba activate kerngauge && scripts/run
name: kerngauge
channels: [conda-forge, nodefaults]
dependencies:
  - gxx=12  # Every CUDA toolkit from 12.0 on accepts it.
  - cmake
  - ninja
  - pkg-config
  - benchmark>=1.9
  - cli11
  - eigen
  - fmt
  - libboost-headers
  - libhwloc
  - libhwy
  - libpng
  - libtiff
  - libzip
  - pcre2
  - pugixml
  - rapidjson
  - tbb-devel
  - valgrind
  - xxhash
  - zlib
  # Optional: OpenCL, with the processor as a device, and OpenCV.
  - clhpp
  - ocl-icd
  - ocl-icd-system
  - opencl-headers
  - pocl-cpu
  - libopencv
  # For the tests.
  - curl
  - gmock
  - gtest
  - jq
  - libxml2
  - make
