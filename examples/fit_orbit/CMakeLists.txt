cmake_minimum_required(VERSION 3.22)
project(fit_orbit LANGUAGES CXX)

find_package(polyglow 0.1 REQUIRED)

add_executable(fit_orbit fit_orbit.cpp)
target_link_libraries(fit_orbit PRIVATE polyglow::polyglow)
