cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug")
set(CMAKE_C_FLAGS_RELEASE "-O2 -g" CACHE STRING "")
project(whorl VERSION 0.1.0 DESCRIPTION "A lattice-Boltzmann fluid solver" LANGUAGES C CXX)

option(WHORL_WERROR "Treat warnings as errors" OFF)
option(WHORL_TESTS "Build the tests, if cmocka is there" ON)
option(WHORL_FUZZ "Also fuzz the readers, with clang" OFF)
option(WHORL_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
include(cmake/Cuda.cmake)
include(cmake/Variants.cmake)

find_package(MPI REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0>=2.74 libconfig muparser libpng libtiff-4>=4.5 zlib
                  libxxhash freetype2 jansson assimp libwebp libwebpmux)
find_library(WHORL_TEEM teem REQUIRED)
target_link_libraries(PkgConfig::LIBRARIES INTERFACE ${WHORL_TEEM})
# A later GLib then warns of what 2.74 lacks, and not of what it has deprecated since.
set(WHORL_GLIB_INTERFACE -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74)
target_compile_definitions(PkgConfig::LIBRARIES INTERFACE ${WHORL_GLIB_INTERFACE})
find_file(WHORL_FONT DejaVuSans.ttf REQUIRED PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts
          share/fonts/dejavu share/fonts/TTF fonts)

add_library(whorl_options INTERFACE)
target_include_directories(whorl_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(whorl_options INTERFACE WHORL_VERSION="${PROJECT_VERSION}" $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>
                           $<$<BOOL:${WHORL_CUDA}>:WHORL_CUDA>)
target_compile_options(whorl_options INTERFACE ${WHORL_KERNEL_OPTIONS}
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>"
  "$<$<AND:$<BOOL:${WHORL_WERROR}>,$<COMPILE_LANGUAGE:C>>:-Werror>"
  "$<$<AND:$<BOOL:${WHORL_WERROR}>,$<COMPILE_LANGUAGE:CUDA>>:--Werror=all-warnings>")
target_link_libraries(whorl_options INTERFACE OpenMP::OpenMP_C)
if(WHORL_SANITIZE)
  target_compile_options(whorl_options INTERFACE -O1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(whorl_options INTERFACE -fsanitize=address,undefined)
endif()

set(folders base lattice comm io io/* case geometry geometry/* meshing grid numerics boundaries setup setup/* solver solver/* analysis analysis/* render report output output/* controls models models/* models/*/* run)
list(TRANSFORM folders APPEND /*.c)
file(GLOB library_sources CONFIGURE_DEPENDS ${folders})
list(FILTER library_sources EXCLUDE REGEX "/sweep_cpu.c$")
add_library(core STATIC ${library_sources} cpu/backend.c cpu/cores.c cpu/diffusion.c cpu/drainage.c cpu/host_arrays.c cpu/memory.c cpu/utilities.c)
target_link_libraries(core PUBLIC whorl_options PkgConfig::LIBRARIES MPI::MPI_C m ${CMAKE_DL_LIBS})
set_source_files_properties(io/canvas.c PROPERTIES COMPILE_DEFINITIONS WHORL_FONT="${WHORL_FONT}")
file(GLOB report_parts report/*.css report/*.js)
set_source_files_properties(report/page.c PROPERTIES COMPILE_DEFINITIONS WHORL_REPORT_FOLDER="${PROJECT_SOURCE_DIR}/report"
                            OBJECT_DEPENDS "${report_parts}")
if(WHORL_CUDA)
  add_library(cuda_common OBJECT cuda/backend.cu cuda/diffusion.cu cuda/drainage.cu cuda/utilities.cu)
  target_link_libraries(cuda_common PRIVATE whorl_options)
  target_link_libraries(core PRIVATE cuda_common)
endif()
set(every_variant ROOT ${PROJECT_SOURCE_DIR} OPTIONS whorl_options CUDA ${WHORL_CUDA} CUDA_FLAGS ${WHORL_SPILL_CHECK}
                  DIRECTIONS 27 19 9 STATES MOMENTS_FIXED16 MOMENTS_FP32 POPULATIONS_FP32 POPULATIONS_FP64)
whorl_add_variants(core SOURCE variant SWEEPS ${every_variant})
# A model with kernels has a variant.h, and may have a sweep_cpu.c that works on vectors of cells.
file(GLOB kernel_tables CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/models models/*/variant.h)
foreach(table ${kernel_tables})
  cmake_path(GET table PARENT_PATH model)
  file(GLOB vector_source CONFIGURE_DEPENDS models/${model}/sweep_cpu.c)
  whorl_add_variants(core SOURCE model PREFIX ${model}_ DEFINITIONS WHORL_MODEL="models/${table}"
                     VECTOR_SOURCE ${vector_source} ${every_variant})
endforeach()

add_library(libwhorl SHARED api/whorl.c)
set_target_properties(libwhorl PROPERTIES OUTPUT_NAME whorl EXPORT_NAME whorl VERSION ${PROJECT_VERSION} SOVERSION 0
                      C_VISIBILITY_PRESET default PUBLIC_HEADER api/whorl.h)
target_link_libraries(libwhorl PRIVATE core PUBLIC MPI::MPI_C)
target_link_options(libwhorl PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/api/exports.map)
target_include_directories(libwhorl INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/api> $<INSTALL_INTERFACE:include>)

# An extension must have been built with the same types.
file(GLOB layout_headers lattice/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${layout_headers})
foreach(header ${layout_headers})
  file(SHA1 ${header} digest)
  string(SHA1 layout "${layout}${digest}")
endforeach()
string(SUBSTRING ${layout} 0 8 layout)
set(WHORL_BUILD ${PROJECT_VERSION}+${layout})
set_source_files_properties(case/extensions.c PROPERTIES COMPILE_DEFINITIONS WHORL_BUILD="${WHORL_BUILD}")

include(cmake/Embed.cmake)
file(GLOB app_sources CONFIGURE_DEPENDS app/*.c)
add_executable(whorl ${app_sources} ${PROJECT_BINARY_DIR}/embedded.c)
target_link_libraries(whorl PRIVATE core)
include(cmake/Python.cmake)
if(NOT SKBUILD)
  include(cmake/Install.cmake)
endif()

pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(WHORL_TESTS AND CMOCKA_FOUND)
  enable_testing()
  add_subdirectory(tests)
endif()
