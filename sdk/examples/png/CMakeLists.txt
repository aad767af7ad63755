cmake_minimum_required(VERSION 3.25)
project(png LANGUAGES C)

find_package(Assay 0.1 REQUIRED)
assay_add_plugin(png SOURCES png.c)
