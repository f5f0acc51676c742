// The sanitizers' default options, which are linked into the programs of a sanitized build. The variables
// ASAN_OPTIONS, LSAN_OPTIONS, UBSAN_OPTIONS and TSAN_OPTIONS override them.
//
// use_sigaltstack is off because LLVM, in PoCL, may replace a thread's signal stack, which AddressSanitizer
// then fails to free.
//
// intercept_tls_get_addr is off because the sanitizers take the bytes before a driver's thread-local block
// for its header if the block lies 16 bytes into a page, and then crash at random. The exit status is one
// that the program never returns, so that a test which expects a failure cannot mistake a sanitizer's report
// for it.

// NOLINTBEGIN(readability-identifier-naming): the sanitizers look these names up.
extern "C" {

const char* __asan_default_options() {
  return "intercept_tls_get_addr=0:use_sigaltstack=0:detect_stack_use_after_return=1:exitcode=66";
}

const char* __lsan_default_options() {
  return "suppressions='" POLYGLOW_SUPPRESSIONS "/leaks.supp':print_suppressions=0";
}

const char* __ubsan_default_options() {
  return "print_stacktrace=1:exitcode=66";
}

const char* __tsan_default_options() {
  return "intercept_tls_get_addr=0:suppressions='" POLYGLOW_SUPPRESSIONS "/races.supp'";
}

/// This is null unless the program has AddressSanitizer.
[[gnu::weak]] void __lsan_do_leak_check();
}
// NOLINTEND(readability-identifier-naming)

namespace {

/// Checks for leaks as soon as the program starts to exit, instead of after the destructors of static
/// objects. Those of PoCL drop its only pointers to its compiler, which would then be reported as a leak.
struct EarlyLeakCheck {
  ~EarlyLeakCheck() {
    if (__lsan_do_leak_check != nullptr) __lsan_do_leak_check();
  }
};

/// The main thread's thread-local objects are destroyed before any static object.
[[gnu::constructor]] void arrange_early_leak_check() {
  thread_local const EarlyLeakCheck check;
}

}  // namespace
