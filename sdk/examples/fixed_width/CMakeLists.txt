cmake_minimum_required(VERSION 3.25)
project(fixed_width LANGUAGES CXX)

find_package(Assay 0.1 REQUIRED)
assay_add_plugin(fixed_width SOURCES fixed_width.cpp)
