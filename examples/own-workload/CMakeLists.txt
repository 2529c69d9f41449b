cmake_minimum_required(VERSION 3.22)
project(own_workload LANGUAGES CXX)

find_package(kerngauge REQUIRED)
kerngauge_add_plugin(scale workload.cpp cpu.cpp OPENCL opencl.cpp CUDA cuda.cu)

# `ctest -L perf` judges it against this machine's baseline in baselines/.
enable_testing()
kerngauge_add_gate(scale_speed RUN ^scale --plugin $<TARGET_FILE:scale>)
