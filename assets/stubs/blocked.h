/* It includes no header, since this file may itself be included anywhere. */
#ifndef NOT_IMPLEMENTED_AT_RUN_TIME
#ifdef __cplusplus
extern "C" long handoff_write(int, const void*, unsigned long) __asm__("write");
extern "C++" {
inline bool handoff_fail(const char* what) {
  if (handoff_write(2, what, __builtin_strlen(what)) == 0) return false;
#ifdef __cpp_exceptions
  throw what;
#else
  __builtin_abort();
#endif
}
}
#define NOT_IMPLEMENTED_AT_RUN_TIME(what) \
  static_cast<void>(__builtin_is_constant_evaluated() || handoff_fail(what "\n"))
#else
#define NOT_IMPLEMENTED_AT_RUN_TIME(what) int handoff_stub __attribute__((unused)) = (__builtin_abort(), 0)
#endif
#endif
