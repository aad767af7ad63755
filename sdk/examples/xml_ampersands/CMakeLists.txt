cmake_minimum_required(VERSION 3.25)
project(xml_ampersands LANGUAGES CXX)

find_package(Assay 0.1 REQUIRED)
assay_add_plugin(xml_ampersands SOURCES xml_ampersands.cpp)
