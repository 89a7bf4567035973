cmake_minimum_required(VERSION 3.25)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE -O2 CACHE STRING "")
set(CMAKE_CXX_FLAGS_RELEASE -O2 CACHE STRING "")
include(cmake/zig.cmake)
project(handoff VERSION 0.2.0 LANGUAGES C CXX)

option(HANDOFF_TESTS "Build the unit tests" OFF)
option(HANDOFF_BATCHES "Compile several files at once: quicker from nothing, slower after an edit" ON)
set(HANDOFF_SANITIZER "" CACHE STRING "address (with undefined behaviour, and the fuzzer) or thread")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)
if(HANDOFF_TARGET)
  include(cmake/bundled_libraries.cmake)
else()
  include(cmake/ccache.cmake)
  include(cmake/system_libraries.cmake)
endif()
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
list(FILTER sources EXCLUDE REGEX "/src/(cli/main.cpp$|sys/linux/|sys/posix/)")
add_library(handoff_lib STATIC ${sources} embedded_assets.cpp)
target_include_directories(handoff_lib PUBLIC src)
target_compile_definitions(handoff_lib PUBLIC HANDOFF_VERSION="${PROJECT_VERSION}")
target_link_libraries(handoff_lib PUBLIC libraries Threads::Threads PRIVATE tree_sitter)
if(HANDOFF_BATCHES)
  # Most of the time of compiling and of linting goes to headers and templates, once for each batch.
  # So there are only four, and no two files of a folder may have the same private name.
  list(LENGTH sources count)
  math(EXPR batch_size "(${count} + 3) / 4")
  set_target_properties(handoff_lib PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${batch_size})
  set_source_files_properties(embedded_assets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  target_precompile_headers(handoff_lib PRIVATE
    <algorithm> <chrono> <filesystem> <functional> <future> <map> <mutex> <optional> <ranges> <set>
    <span> <string> <variant> <vector> <fmt/format.h> <nlohmann/json.hpp>)
endif()

include(cmake/back_ends.cmake)
add_executable(handoff src/cli/main.cpp)
target_link_libraries(handoff PRIVATE ${back_end} handoff_lib)
# So that the back end of other systems is tested on Linux.
add_executable(portable EXCLUDE_FROM_ALL src/cli/main.cpp)
target_link_libraries(portable PRIVATE posix_back_end handoff_lib)
set_target_properties(portable PROPERTIES OUTPUT_NAME handoff RUNTIME_OUTPUT_DIRECTORY posix)
include(cmake/install.cmake)

if(HANDOFF_TESTS)
  find_package(GTest REQUIRED)
  add_library(fuzz_targets OBJECT tests/fuzz/targets.cpp)
  target_link_libraries(fuzz_targets PUBLIC handoff_lib)
  # It links only in the build with ASan. The others have it so that it is linted.
  add_executable(fuzzer EXCLUDE_FROM_ALL tests/fuzz/libfuzzer_entry.cpp tests/fuzz/json_mutator.cpp)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_targets ${back_end})

  file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*.cpp)
  add_executable(unit_tests ${unit_tests})
  target_compile_options(unit_tests PRIVATE -O0)
  if(HANDOFF_BATCHES)
    set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
  else()
    target_precompile_headers(unit_tests PRIVATE <gmock/gmock.h> <filesystem> <functional> <random>)
  endif()
  target_compile_definitions(unit_tests PRIVATE HANDOFF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(unit_tests PRIVATE fuzz_targets ${back_end} GTest::gtest_main GTest::gmock)
endif()
