# cmake -S . -B build -DCMAKE_PREFIX_PATH=/where/sarek/is && cmake --build build && build/weigh
cmake_minimum_required(VERSION 3.25)
project(Weigh LANGUAGES C)

find_package(Sarek 0.1 REQUIRED)

add_executable(weigh weigh.c)
target_link_libraries(weigh PRIVATE Sarek::Sarek)
