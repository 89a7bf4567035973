# Defines the target `libraries` from those that are installed.
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(TOML REQUIRED IMPORTED_TARGET tomlplusplus)
find_path(MBEDTLS_HEADERS mbedtls/md.h REQUIRED)
find_library(MBEDCRYPTO mbedcrypto REQUIRED)

add_library(libraries INTERFACE)
target_include_directories(libraries SYSTEM INTERFACE ${MBEDTLS_HEADERS})
target_link_libraries(libraries INTERFACE CLI11::CLI11 CURL::libcurl fmt::fmt ${MBEDCRYPTO}
  nlohmann_json::nlohmann_json PkgConfig::HTTPLIB PkgConfig::ICU PkgConfig::TOML pugixml::pugixml)

# Only these are compiled into the program.
foreach(package libcli11-dev nlohmann-json3-dev)
  file(GLOB licence_of_${package} /usr/share/doc/${package}/copyright)
  if(licence_of_${package})
    list(APPEND licensed ${package})
  endif()
endforeach()
