# Defines the target `libraries` from their sources, for a self-contained program.
include(cmake/debian_sources.cmake)
set(bundled cli11 cpp-httplib curl fmtlib icu mbedtls nlohmann-json3 pugixml tomlplusplus zlib)
set(from ${PROJECT_BINARY_DIR}/sources)
get_debian_sources(${from} ${bundled})
foreach(package IN LISTS bundled)
  set(licence_of_${package} ${from}/${package}/debian/copyright)
endforeach()
list(APPEND licensed ${bundled})

function(bundle name headers)
  add_library(${name} STATIC ${ARGN})
  target_include_directories(${name} SYSTEM PUBLIC ${headers})
  target_compile_options(${name} PRIVATE -w)
endfunction()

bundle(fmt ${from}/fmtlib/include ${from}/fmtlib/src/format.cc)
# fmt 10 cannot check formats under clang 20. The usual build checks ours.
target_compile_definitions(fmt PUBLIC FMT_CONSTEVAL=)
bundle(pugixml ${from}/pugixml/src ${from}/pugixml/src/pugixml.cpp)

file(GLOB files ${from}/zlib/*.c)
list(FILTER files EXCLUDE REGEX "/gz[a-z]+.c$")
bundle(zlib ${from}/zlib ${files})

# Mbed TLS 3.6.6 offers RSA-PSS and then refuses it from a TLS 1.2 server, against RFC 8446, 4.2.3.
set(client ${from}/mbedtls/library/ssl_tls12_client.c)
file(READ ${client} code)
string(REPLACE "if (!mbedtls_ssl_sig_alg_is_supported("
       "if (*pk_alg != MBEDTLS_PK_RSASSA_PSS && !mbedtls_ssl_sig_alg_is_supported(" mended "${code}")
if(NOT mended STREQUAL code)
  file(WRITE ${client} "${mended}")
endif()
file(GLOB files ${from}/mbedtls/library/*.c)
bundle(mbedtls ${from}/mbedtls/include ${files})
target_compile_definitions(mbedtls PUBLIC MBEDTLS_THREADING_C MBEDTLS_THREADING_PTHREAD)

# Only the converters between Unicode's own forms, which need none of ICU's 30 MB of data.
set(files appendable bytestream charstr cmemory cstring edits putil stringpiece uarrsort ucln_cmn
    ucmndata ucnv ucnv_bld ucnv_cb ucnv_cnv ucnv_err ucnv_io ucnv_u16 ucnv_u32 ucnv_u7 ucnv_u8
    ucnvbocu ucnvlat1 ucnvscsu ucol_swp udata udatamem udataswp uenum uhash uinvchar umapfile umath
    umutex unistr unistr_cnv uobject ustr_cnv ustrfmt ustring ustrtrns utf_impl utrace utrie_swap)
list(TRANSFORM files REPLACE ".+" "${from}/icu/source/common/\\0.cpp")
bundle(icu ${from}/icu/source/common ${files} ${from}/icu/source/stubdata/stubdata.cpp)
target_compile_definitions(icu PUBLIC U_STATIC_IMPLEMENTATION UCONFIG_NO_LEGACY_CONVERSION=1
                           PRIVATE U_COMMON_IMPLEMENTATION UCONFIG_NO_FILE_IO=1 U_ENABLE_DYLOAD=0)

block()
  # sys/http.cpp finds the certificates when it runs.
  set(CURL_CA_BUNDLE none CACHE STRING "")
  set(CURL_CA_PATH none CACHE STRING "")
  foreach(option HTTP_ONLY CURL_USE_MBEDTLS CURL_DISABLE_INSTALL CURL_DISABLE_NTLM CURL_ZLIB)
    set(${option} ON CACHE BOOL "")
  endforeach()
  foreach(option BUILD_CURL_EXE BUILD_SHARED_LIBS BUILD_TESTING BUILD_EXAMPLES BUILD_LIBCURL_DOCS
          BUILD_MISC_DOCS ENABLE_CURL_MANUAL CURL_USE_PKGCONFIG CURL_USE_LIBPSL CURL_USE_LIBSSH2
          USE_LIBIDN2 USE_NGHTTP2 CURL_BROTLI CURL_ZSTD PICKY_COMPILER CURL_ENABLE_EXPORT_TARGET)
    set(${option} OFF CACHE BOOL "")
  endforeach()
  if(APPLE)
    set(_CURL_PREFILL ON CACHE BOOL "")  # what is known of macOS need not be tried
    set(ENABLE_IPV6 OFF CACHE BOOL "")  # it takes Apple's frameworks, which Zig does not have
  endif()
  set(MBEDTLS_INCLUDE_DIR ${from}/mbedtls/include)
  foreach(part MBEDTLS MBEDX509 MBEDCRYPTO)
    set(${part}_LIBRARY mbedtls)
  endforeach()
  set(HAVE_MBEDTLS_DES_CRYPT_ECB OFF)
  set(ZLIB_INCLUDE_DIR ${from}/zlib)
  set(ZLIB_LIBRARY zlib)
  add_library(ZLIB::ZLIB INTERFACE IMPORTED)
  target_include_directories(ZLIB::ZLIB INTERFACE ${from}/zlib)
  set(CMAKE_UNITY_BUILD ON)
  add_subdirectory(${from}/curl curl EXCLUDE_FROM_ALL SYSTEM)
endblock()

add_library(libraries INTERFACE)
target_include_directories(libraries SYSTEM INTERFACE ${from}/cli11/include ${from}/cpp-httplib
                           ${from}/nlohmann-json3/include ${from}/tomlplusplus/include)
target_compile_definitions(libraries INTERFACE CPPHTTPLIB_ZLIB_SUPPORT)
target_link_libraries(libraries INTERFACE CURL::libcurl fmt icu mbedtls pugixml zlib)
