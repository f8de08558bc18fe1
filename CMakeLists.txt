cmake_minimum_required(VERSION 3.16)
project(cuvet VERSION 0.1.0 LANGUAGES C)

option(CUVET_WERROR "Treat warnings as errors" OFF)
option(CUVET_TESTS "Build the tests" OFF)
option(CUVET_FUZZ "Build the fuzz targets with libFuzzer (needs Clang)" OFF)
set(CUVET_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
if(NOT EMSCRIPTEN)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 CUVET_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes
                    -Wmissing-prototypes -Wno-missing-field-initializers -Wno-format-nonliteral)
if(CUVET_WERROR)
  add_compile_options(-Werror)
endif()
if(CUVET_SANITIZE)
  add_compile_definitions(CUVET_SANITIZE)
  add_compile_options(-fsanitize=${CUVET_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CUVET_SANITIZE})
endif()

if(CUVET_FUZZ)
  add_compile_definitions(CUVET_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,indirect-calls)
  # Tracing comparisons finds magic numbers. Elsewhere it only takes time.
  file(GLOB binary_readers src/read/binary/*.c src/read/archive/*.c)
  list(FILTER binary_readers EXCLUDE REGEX "/(collect|member|mount|owners|quota|tree)[.]c$")
  set_source_files_properties(${binary_readers} PROPERTIES COMPILE_OPTIONS
                                                           -fsanitize-coverage=trace-cmp)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

if(EMSCRIPTEN)
  include(web/libraries.cmake)
else()
  include(cmake/dependencies.cmake)
endif()

file(GLOB tables CONFIGURE_DEPENDS data/*.tsv)
add_custom_command(
  OUTPUT embedded.c
  COMMAND ${CMAKE_COMMAND} -DDATA_DIR=${PROJECT_SOURCE_DIR}/data -DOUTPUT=embedded.c -P
          ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${tables} cmake/embed.cmake)
foreach(folder catalogue apis)
  file(GLOB packed CONFIGURE_DEPENDS data/${folder}/*.tsv)
  add_custom_command(
    OUTPUT ${folder}.c
    COMMAND ${CMAKE_COMMAND} -DDATA_DIR=${PROJECT_SOURCE_DIR}/data -DFOLDER=${folder}
            -DOUTPUT=${folder}.c -P ${PROJECT_SOURCE_DIR}/cmake/pack.cmake
    DEPENDS ${packed} cmake/pack.cmake)
endforeach()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
file(GLOB web_sources CONFIGURE_DEPENDS src/os/web/*.c)
list(REMOVE_ITEM core_sources ${cli_sources} ${web_sources})
if(EMSCRIPTEN)
  include(web/page.cmake)
  return()
endif()

add_library(cuvet_core OBJECT ${core_sources} embedded.c catalogue.c apis.c)
target_include_directories(cuvet_core PUBLIC src include)
target_link_libraries(cuvet_core PUBLIC cuvet_dependencies)

add_executable(cuvet ${cli_sources})
include(cmake/static-command.cmake)
target_link_libraries(cuvet PRIVATE ${cuvet_static_libraries} cuvet_core)

# Only so that the linter has their commands.
add_library(cuvet_web OBJECT EXCLUDE_FROM_ALL ${web_sources})
target_link_libraries(cuvet_web PRIVATE cuvet_core)

include(cmake/library.cmake)
if(NOT CUVET_SANITIZE)
  include(cmake/manual.cmake)
endif()

if(CUVET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
