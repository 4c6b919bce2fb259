/* Hides Open MPI's leaks from LeakSanitizer. Open MPI leaks as it starts and ends, in modules that are unloaded before
 * the check at exit. So its start is exempted, and the check is run before it ends. */
#pragma once

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define UNCHECKED_FOR_LEAKS(call) (__lsan_disable(), (call), __lsan_enable())
#define CHECK_FOR_LEAKS() __lsan_do_leak_check()
#else
#define UNCHECKED_FOR_LEAKS(call) (call)
#define CHECK_FOR_LEAKS() (void)0
#endif
