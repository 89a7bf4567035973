/* For the functions in this file that are still to be written. */
#ifndef NOT_IMPLEMENTED
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#ifdef __cpp_exceptions
#define NOT_IMPLEMENTED(what) ([]() { __builtin_puts(what); throw what; }(), __builtin_abort())
#else
#define NOT_IMPLEMENTED(what) __builtin_abort()
#endif
#endif
