# An ordinary project with a Google Benchmark program, to try `kerngauge gate` on.
cmake_minimum_required(VERSION 3.22)
project(words LANGUAGES CXX)

find_package(benchmark REQUIRED)
add_executable(benchmarks benchmarks.cpp words.cpp)
target_link_libraries(benchmarks PRIVATE benchmark::benchmark_main)
