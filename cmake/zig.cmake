# With HANDOFF_TARGET, Zig's clang builds a program that needs no library of the system.
# This comes before project().
set(HANDOFF_TARGET "" CACHE STRING "x86_64-linux-musl, aarch64-linux-musl or aarch64-macos")
cmake_host_system_information(RESULT host_processor QUERY OS_PLATFORM)
cmake_host_system_information(RESULT host_distribution QUERY DISTRIB_ID)
# On Debian, pip can get all that this takes, and needs no root.
if(SKBUILD AND NOT HANDOFF_TARGET AND host_distribution STREQUAL debian)
  set(HANDOFF_TARGET ${host_processor}-linux-musl)
endif()
if(NOT HANDOFF_TARGET)
  return()
endif()

find_program(Python_EXECUTABLE python3 REQUIRED)
execute_process(COMMAND ${Python_EXECUTABLE} -c "import ziglang; print(*ziglang.__path__, end='')"
                OUTPUT_VARIABLE zig_folder COMMAND_ERROR_IS_FATAL ANY)

# CMake wants a program for each tool.
function(use_zig_as variable tool)
  set(script ${CMAKE_BINARY_DIR}/zig/${tool})
  list(JOIN ARGN " " flags)
  file(CONFIGURE OUTPUT ${script} CONTENT "#!/bin/sh\nexec '${zig_folder}/zig' ${tool} ${flags} \"$@\"\n" @ONLY)
  file(CHMOD ${script} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  set(${variable} ${script} CACHE FILEPATH "")
endfunction()

# Left to itself, Zig adds debugging information, and traps for undefined behaviour.
set(zig_flags -target ${HANDOFF_TARGET} -g0 -fno-sanitize=undefined)
use_zig_as(CMAKE_C_COMPILER cc ${zig_flags})
use_zig_as(CMAKE_CXX_COMPILER c++ ${zig_flags})
use_zig_as(CMAKE_AR ar)
use_zig_as(CMAKE_RANLIB ranlib)
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

string(REGEX MATCH "^[^-]+" processor ${HANDOFF_TARGET})
if(HANDOFF_TARGET MATCHES macos)
  set(CMAKE_SYSTEM_NAME Darwin)
  set(CMAKE_SYSTEM_PROCESSOR ${processor})
  set(CMAKE_INSTALL_NAME_TOOL true)  # only shared libraries need it
else()
  # musl gives each thread the stack that the program asks for, or else only 128 kB.
  add_link_options(-s LINKER:-z,stack-size=8388608)
  if(NOT processor STREQUAL host_processor)
    set(CMAKE_SYSTEM_NAME Linux)
    set(CMAKE_SYSTEM_PROCESSOR ${processor})
    find_program(CMAKE_CROSSCOMPILING_EMULATOR qemu-${processor}-static REQUIRED)
  endif()
endif()

set(licensed musl libc++ libc++abi libunwind zig)
set(licence_of_musl ${zig_folder}/lib/libc/musl/COPYRIGHT)
set(licence_of_libc++ ${zig_folder}/lib/libcxx/LICENSE.TXT)
set(licence_of_libc++abi ${zig_folder}/lib/libcxxabi/LICENSE.TXT)
set(licence_of_libunwind ${zig_folder}/lib/libunwind/LICENSE.TXT)
set(licence_of_zig ${zig_folder}/LICENSE)
