cmake_minimum_required(VERSION 3.25)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE -O2 CACHE STRING "")
set(CMAKE_CXX_FLAGS_RELEASE -O2 CACHE STRING "")
project(handoff VERSION 0.1.0 LANGUAGES C CXX)

option(HANDOFF_TESTS "Build the unit tests" OFF)
option(HANDOFF_BATCHES "Compile several files at once: quicker from nothing, slower after an edit" ON)
set(HANDOFF_SANITIZER "" CACHE STRING "address (with undefined behaviour, and the fuzzer) or thread")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/ccache.cmake)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(pugixml REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(TOML REQUIRED IMPORTED_TARGET tomlplusplus)
include(cmake/tree_sitter.cmake)
include(cmake/sanitizers.cmake)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)
# Only under the compilers that we test: another one's new warning must not stop an install.
if("${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" MATCHES "^(GNU 12|Clang 19)\\.")
  add_compile_options(-Werror)
endif()
# Designated initializers leave fields at their defaults on purpose.
add_compile_options(-Wno-missing-field-initializers)
# GCC 12 reports overlaps and uninitialized reads inside std::string and std::optional that are not
# there (GCC bugs 105329 and 80635).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
# GCC's own library uses what clang calls deprecated, and assets are longer than a string must be.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
                    $<$<CXX_COMPILER_ID:Clang>:-Wno-overlength-strings>)

file(GLOB_RECURSE assets CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/assets assets/*)
list(FILTER assets EXCLUDE REGEX "__pycache__")
list(TRANSFORM assets PREPEND ${PROJECT_SOURCE_DIR}/assets/ OUTPUT_VARIABLE asset_paths)
set(charts vega/LICENSE vega/build/vega.min.js vega-lite/LICENSE vega-lite/build/vega-lite.min.js)
add_custom_command(
  OUTPUT embedded_assets.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/assets "-DNAMES=${assets}"
          -DPACKAGES=${modules} "-DPACKAGED=${charts}"
          -DOUTPUT=embedded_assets.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${asset_paths} cmake/embed.cmake third_party/package-lock.json
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/cli/main.cpp$")
add_library(handoff_lib STATIC ${sources} embedded_assets.cpp)
target_include_directories(handoff_lib PUBLIC src)
target_compile_definitions(handoff_lib PUBLIC HANDOFF_VERSION="${PROJECT_VERSION}")
target_link_libraries(handoff_lib
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE OpenSSL::Crypto pugixml::pugixml CURL::libcurl PkgConfig::HTTPLIB PkgConfig::TOML
          CLI11::CLI11 PkgConfig::ICU tree_sitter)
if(HANDOFF_BATCHES)
  include(cmake/batches.cmake)
  compile_in_batches(handoff_lib ${sources})
else()
  target_precompile_headers(handoff_lib PRIVATE
    <algorithm> <chrono> <filesystem> <functional> <future> <map> <mutex> <optional> <ranges> <set>
    <span> <string> <variant> <vector> <fmt/format.h> <nlohmann/json.hpp>)
endif()

add_executable(handoff src/cli/main.cpp)
target_link_libraries(handoff PRIVATE handoff_lib)
include(cmake/install.cmake)

if(HANDOFF_TESTS)
  find_package(GTest REQUIRED)
  add_library(fuzz_targets OBJECT tests/fuzz/targets.cpp)
  target_link_libraries(fuzz_targets PUBLIC handoff_lib)
  # It links only in the build with ASan. The others have it so that it is linted.
  add_executable(fuzzer EXCLUDE_FROM_ALL tests/fuzz/libfuzzer_entry.cpp tests/fuzz/json_mutator.cpp)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_targets)

  file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*.cpp)
  add_executable(unit_tests ${unit_tests})
  target_compile_options(unit_tests PRIVATE -O0)
  if(NOT HANDOFF_BATCHES)
    target_precompile_headers(unit_tests PRIVATE <gmock/gmock.h> <filesystem> <functional> <random>)
  endif()
  target_compile_definitions(unit_tests PRIVATE HANDOFF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(unit_tests PRIVATE fuzz_targets GTest::gtest_main GTest::gmock)
endif()
