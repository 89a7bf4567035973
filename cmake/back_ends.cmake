# Defines both back ends of src/sys, and sets back_end to the best that the platform has the calls for.
include(CheckCSourceCompiles)
check_c_source_compiles("
  #include <linux/landlock.h>
  #include <linux/ptrace.h>
  #include <sys/syscall.h>
  int main(void) { return SYS_close_range + PTRACE_GET_SYSCALL_INFO + LANDLOCK_ACCESS_FS_REFER; }"
  has_linux_calls)
set(back_end posix_back_end)
if(has_linux_calls)
  set(back_end linux_back_end)
endif()

foreach(name linux posix)
  file(GLOB files CONFIGURE_DEPENDS src/sys/${name}/*.cpp)
  add_library(${name}_back_end OBJECT EXCLUDE_FROM_ALL ${files})
  target_link_libraries(${name}_back_end PRIVATE handoff_lib)
  set_target_properties(${name}_back_end PROPERTIES UNITY_BUILD ${HANDOFF_BATCHES}
                                                    UNITY_BUILD_BATCH_SIZE 0)
endforeach()
