# The C++ standard library: libstdc++ and libc++.
version: 1
namespaces: [std, __gnu_cxx, __pstl]
signature-headers: [c++/v1/__config]
types:
  - names: [std::unique_ptr, std::shared_ptr, std::optional, std::reference_wrapper,
            std::function, std::move_only_function, std::copyable_function, std::chrono::duration,
            boost::shared_ptr, boost::scoped_ptr, boost::intrusive_ptr, boost::optional, boost::function,
            QScopedPointer, QSharedPointer, QPointer, Poco::AutoPtr, Poco::SharedPtr,
            folly::Function, folly::Optional, folly::ExecutorKeepAlive, folly::Executor::KeepAlive]
    kind: holder
    methods:
      - {names: [get, value, has_value, data, count, copy, zero], role: forward}
      - {names: [use_count], role: size}
      - {names: [release], role: move}
      - {names: [reset], role: assign}
      - {names: [emplace], role: assign, emplaces: true}
  - names: [std::weak_ptr, boost::weak_ptr, QWeakPointer]
    kind: holder
    weak: true
    methods:
      - {names: [lock, toStrongRef], role: forward}
      - {names: [use_count], role: size}
      - {names: [reset], role: assign}
  - names: [std::atomic, boost::atomics::atomic]
    kind: holder
    methods:
      - {names: [load], role: forward}
      - {names: [store, exchange], role: assign}
      - {names: [fetch_add, compare_exchange_weak, compare_exchange_strong], role: add}
      - {names: [fetch_sub], role: subtract}
      - {names: [wait], role: await, blocks: true}
  - names: [std::packaged_task, boost::packaged_task]
    kind: holder
    methods:
      - {names: [get_future], role: get-future}
  - names: [std::basic_string, std::basic_string_view, QString, QByteArray]
    kind: text
    methods:
      - {names: [c_str, data], role: forward}
  - names: [std::vector, std::deque, std::list, std::forward_list, std::queue, std::priority_queue,
            std::stack, std::span]
    kind: container
    methods:
      - {names: [push, push_back, push_front], role: push, value: 0}
      - {names: [emplace_back, emplace_front], role: push, value: 0, emplaces: true}
      - {names: [emplace], role: push, value: 0, emplaces: true}
      - {names: [insert], role: push, value: 1}
      - {names: [pop, pop_front], role: pop, fifo: true}
      - {names: [pop_back, erase], role: pop}
      - {names: [splice], role: pop, subject: 1, value: 0}
      - {names: [front, back, top, at, begin, cbegin, rbegin, data], role: element}
      - {names: [size], role: size}
      - {names: [empty], role: empty}
      - {names: [clear], role: clear}
      - {names: [swap], role: swap}
  - names: [std::array, std::initializer_list]
    kind: container
    queue: bounded
    methods:
      - {names: [front, back, at, begin, cbegin, rbegin, data], role: element}
      - {names: [size], role: size}
      - {names: [empty], role: empty}
      - {names: [swap], role: swap}
  # These keep duplicates, so they can serve as queues with priorities.
  - names: [std::multimap, std::multiset, std::flat_multimap, std::flat_multiset]
    kind: container
    methods:
      - {names: [begin, rbegin], role: element}
      - {names: [find, count, contains], role: find}
      - {names: [insert, emplace], role: push, value: 0}
      - {names: [erase, extract], role: pop}
      - {names: [size], role: size}
      - {names: [empty], role: empty}
      - {names: [clear], role: clear}
  - names: [std::map, std::unordered_map, std::set, std::unordered_set, std::flat_map, std::flat_set]
    kind: container
    unique-keys: true
    methods:
      - {names: [at, begin], role: element}
      - {names: [find, count, contains], role: find}
      - {names: [insert, emplace, try_emplace], role: push}
      - {names: [size], role: size}
      - {names: [empty], role: empty}
      - {names: [clear], role: clear}
  - names: [std::thread]
    kind: thread
    methods:
      - {names: [constructor], role: thread, value: 0, binds-arguments: true, when: [{argument: 0}]}
      - {names: [join], role: join}
      - {names: [detach], role: detach}
      - {names: [native_handle], role: forward}
      - {names: [swap], role: swap}
      - {names: [hardware_concurrency], role: core-count}
  - names: [std::jthread]
    kind: thread
    destructor: drains
    methods:
      - {names: [constructor], role: thread, value: 0, binds-arguments: true, when: [{argument: 0}]}
      - {names: [join], role: join}
      - {names: [detach], role: detach}
      - {names: [request_stop], role: cancel}
      - {names: [native_handle], role: forward}
      - {names: [swap], role: swap}
      - {names: [hardware_concurrency], role: core-count}
  - names: [std::future, std::shared_future]
    kind: future
    methods:
      - {names: [get], role: wait}
      - {names: [wait], role: wait, hides-errors: true}
      - {names: [wait_for, wait_until], role: poll, timeout: 0, success: 0, failure: 1}
      - {names: [share], role: forward}
  - names: [std::promise, boost::promise]
    methods:
      - {names: [get_future], role: get-future}
      - {names: [set_value, set_exception], role: fulfil}
  - names: [std::coroutine_handle]
    methods:
      - {names: [resume], role: invoke}
      - {names: [address, from_address], role: forward}
  - names: [std::stop_source]
    methods:
      - {names: [request_stop], role: cancel}
  - names: [std::condition_variable, std::condition_variable_any, boost::condition_variable,
            boost::condition_variable_any]
    methods:
      - {names: [wait], role: idle}
      - {names: [wait_for, wait_until, timed_wait], role: idle, timeout: 1}
  - names: [std::counting_semaphore]
    methods:
      - {names: [acquire], role: acquire, blocks: true}
      - {names: [release], role: release}
      - {names: [try_acquire], role: acquire, refuses: true}
      - {names: [try_acquire_for, try_acquire_until], role: acquire, refuses: true, timeout: 0}
  - names: [std::latch, std::barrier, boost::latch, boost::barrier]
    methods:
      - {names: [wait, arrive_and_wait, count_down_and_wait], role: await, blocks: true}
  - names: [std::mutex, std::timed_mutex, std::shared_mutex, boost::mutex, boost::shared_mutex]
    methods:
      - {names: [lock, lock_shared], role: lock}
      - {names: [unlock, unlock_shared], role: unlock}
  - names: [std::lock_guard, std::unique_lock, std::scoped_lock, std::shared_lock, boost::lock_guard,
            boost::unique_lock, boost::shared_lock]
    kind: lock-guard
    methods:
      - names: [constructor]
        role: lock
        when: [{argument: 0}]
        unless: [{argument: 1, names: [defer_lock]}, {argument: 0, names: [recursive_mutex]}]
      - {names: [lock], role: lock}
      - {names: [unlock], role: unlock}
  - names: [__pstl::execution::parallel_policy, __pstl::execution::parallel_unsequenced_policy]
    kind: executor
    global: the parallel algorithms' shared workers
  - names: [std::basic_ifstream, std::basic_ofstream, std::basic_fstream]
    methods:
      # Opening to append is logging.
      - names: [constructor, open]
        role: io
        disk: true
        when: [{argument: 0}]
        unless: [{argument: 1, bits: 1}]
      - {names: [read, getline, get, write], role: io, disk: true}
  - names: [std::filesystem::directory_iterator, std::filesystem::recursive_directory_iterator,
            boost::filesystem::directory_iterator, boost::filesystem::recursive_directory_iterator]
    methods:
      - {names: [constructor], role: io, disk: true, when: [{argument: 0}]}
  - names: [std::basic_istream]
    methods:
      - names: [read, getline, get, peek, operator>>]
        role: io
        disk: true
        when: [{argument: this, names: [cin, basic_ifstream, basic_fstream]}]
functions:
  - names: [std::forward, std::forward_like, std::as_const, std::static_pointer_cast, std::dynamic_pointer_cast,
            std::mem_fn, std::chrono::duration_cast, __builtin_expect]
    role: forward
  - {names: [std::move, boost::move], role: move}
  - {names: [std::exchange, boost::exchange], role: exchange}
  - {names: [std::ref, std::cref, std::addressof, boost::ref, boost::cref], role: reference}
  - {names: [std::begin, std::ranges::begin, std::get], role: element}
  - {names: [std::swap], role: swap}
  - {names: [std::make_unique, std::make_shared, boost::make_shared, boost::make_unique], role: make}
  - {names: [std::allocate_shared], role: make, value: 0}
  - {names: [std::bind, std::bind_front, boost::bind], role: bind}
  - {names: [std::invoke, std::invoke_r, std::apply], role: invoke}
  - names: [std::enable_shared_from_this::shared_from_this, std::enable_shared_from_this::weak_from_this,
            boost::enable_shared_from_this::shared_from_this]
    role: forward
  - {names: [std::size, std::ssize, std::ranges::size, std::ranges::ssize], role: size}
  - {names: [std::empty, std::ranges::empty], role: empty}
  - {names: [std::atomic_flag::wait], role: await, blocks: true}
  - {names: [std::min, std::clamp, std::ranges::min, std::ranges::clamp], role: minimum}
  - {names: [std::max, std::ranges::max], role: maximum}
  - {names: [std::find, std::count, std::ranges::find, std::ranges::count, std::ranges::contains], role: find}
  - names: [std::for_each, std::for_each_n, std::transform, std::transform_reduce, std::reduce,
            std::accumulate, std::generate, std::generate_n, std::any_of, std::all_of, std::none_of,
            std::find_if, std::count_if, std::remove_if, std::copy_if, std::erase_if, std::sort,
            std::stable_sort, std::visit, std::ranges::for_each, std::ranges::transform,
            std::ranges::any_of, std::ranges::all_of, std::ranges::none_of, std::ranges::find_if,
            std::ranges::count_if]
    role: call
  - {names: [std::call_once, boost::call_once], role: call, once: true}
  # std::launch::deferred is 2: the task runs on the thread that waits.
  - {names: [std::async], role: settled, when: [{argument: 0, values: [2]}]}
  - {names: [std::async], role: async, binds-arguments: true}
  - {names: [std::this_thread::sleep_for, std::this_thread::sleep_until], role: sleep}
  - {names: [std::this_thread::yield], role: yield}
  - {names: [std::this_thread::get_id], role: current-thread}
  - names: [std::chrono::steady_clock::now, std::chrono::system_clock::now]
    role: clock
  - {names: [std::getline], role: io, disk: true, when: [{argument: 0, names: [cin, basic_ifstream, basic_fstream]}]}
  # The overloads that take an error code do not throw.
  - {names: [std::filesystem::copy, std::filesystem::copy_file, std::filesystem::remove_all], role: io,
     disk: true, throws: true, unless: [{argument: any, names: [error_code]}]}
  - {names: [std::filesystem::copy, std::filesystem::copy_file, std::filesystem::remove_all], role: io,
     disk: true}
  - {names: [std::filesystem::file_size, std::filesystem::canonical, std::filesystem::create_directory,
             std::filesystem::create_directories, std::filesystem::rename, std::filesystem::resize_file],
     role: file-status, throws: true, unless: [{argument: any, names: [error_code]}]}
  - {names: [std::filesystem::exists, std::filesystem::status, std::filesystem::is_regular_file,
             std::filesystem::is_directory, std::filesystem::file_size, std::filesystem::last_write_time],
     role: file-status}
  - {names: [std::stoi, std::stol, std::stoll, std::stoul, std::stoull, std::stof, std::stod,
             std::rethrow_exception, boost::lexical_cast, boost::throw_exception], role: throws}
