# What names suggest, in any library. A hint can silence a finding or decide a fix's tier, no more.
version: 1
hints:
  - {means: lock, parts: [lock, criticalsection], except: [block, clock, unlock]}
  - means: thread-name
    parts: [setname, set_name, threadname, thread_name, self/comm, self/task]
    except: [getthreadname, get_thread_name]
  # Too brief to report, but a task that makes such a call belongs on a pool for IO.
  - means: io
    names: [unlink, remove, rename, mkdir, rmdir, stat, lstat, fstat, access, close, fclose, fflush, ftruncate]
    parts: [filesystem, fstream, socket]
  - {means: length, names: [resize, truncate, first, last]}
  - {means: shared-owner, names: [shared_ptr, make_shared]}
  - {means: sole-owner, names: [unique_ptr, make_unique]}
  - {means: view, names: [ref, cref, reference_wrapper], parts: [view, span, iterator]}
  - {means: uncopyable, parts: [atomic]}
  # A copy stands on its own, if copies of the template arguments do.
  - {means: value, names: [std, string, basic_string, vector]}
  # These only compute on their arguments. A function is named without `std::`; a class is qualified.
  # Modelled containers, strings and algorithms need no entry.
  - means: pure
    names: [std::pair, std::tuple, std::complex, std::bitset, std::hash, std::numeric_limits, std::ratio,
            std::optional, std::unique_ptr, std::shared_ptr, std::allocator, std::less, std::greater,
            std::plus, std::multiplies, std::chrono::duration, std::exception, std::runtime_error,
            std::logic_error, std::invalid_argument, std::out_of_range, std::packaged_task,
            std::mersenne_twister_engine, std::linear_congruential_engine,
            std::uniform_int_distribution, std::uniform_real_distribution, std::normal_distribution,
            __gnu_cxx::__normal_iterator, std::__wrap_iter, std::reverse_iterator,
            abs, labs, llabs, fabs, fmod, fma, fmin, fmax, floor, ceil, round, lround, trunc, sqrt, cbrt,
            hypot, pow, exp, exp2, log, log2, log10, sin, cos, tan, asin, acos, atan, atan2, sinh, cosh,
            tanh, isnan, isfinite, gcd, lcm, popcount, popcountl, popcountll, clz, ctz, rotl, rotr,
            max, minmax, min_element, max_element, copy, copy_n, fill, fill_n, iota, reverse, equal,
            inner_product, lower_bound, upper_bound, binary_search, distance, next, prev, end,
            make_pair, make_tuple, to_string, stoi, stol, stoul, stod, atoi, atol,
            memcpy, memmove, memset, memcmp, strlen, strcmp, isalpha, isdigit, isspace,
            __assert_fail, abort]
