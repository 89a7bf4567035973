# Defines the library tree_sitter: the runtime and its grammars, from their makers' npm packages.
# Debian's runtime is too old for these grammars. third_party/ pins the versions and holds no code.
set(pins ${PROJECT_SOURCE_DIR}/third_party)
set(fetched ${PROJECT_BINARY_DIR}/third_party)
set(modules ${fetched}/node_modules)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pins}/package-lock.json)

file(SHA256 ${pins}/package-lock.json wanted)
if(NOT EXISTS ${modules}/.${wanted})
  find_program(NPM npm REQUIRED)
  file(COPY ${pins}/package.json ${pins}/package-lock.json DESTINATION ${fetched})
  execute_process(
    COMMAND ${NPM} ci --ignore-scripts --legacy-peer-deps --no-audit --no-fund --loglevel=error
    WORKING_DIRECTORY ${fetched} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  file(TOUCH ${modules}/.${wanted})
endif()

file(GLOB packages RELATIVE ${modules} ${modules}/tree-sitter* ${modules}/vega ${modules}/vega-lite)
foreach(package IN LISTS packages)
  set(licence_of_${package} ${modules}/${package}/LICENSE)
endforeach()
list(APPEND licensed ${packages})

set(runtime ${modules}/tree-sitter/vendor/tree-sitter/lib)
add_library(tree_sitter STATIC ${runtime}/src/lib.c)
target_include_directories(tree_sitter SYSTEM PUBLIC ${runtime}/include)
set_source_files_properties(${runtime}/src/lib.c PROPERTIES INCLUDE_DIRECTORIES ${runtime}/src)
foreach(grammar c cpp go java javascript python rust typescript/typescript typescript/tsx)
  file(GLOB files ${modules}/tree-sitter-${grammar}/src/*.c)
  target_sources(tree_sitter PRIVATE ${files})
  set_source_files_properties(${files} PROPERTIES
                              INCLUDE_DIRECTORIES ${modules}/tree-sitter-${grammar}/src)
endforeach()
