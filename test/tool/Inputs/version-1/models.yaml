# Uses every key and every enumerated value of format 1. Do not edit: later releases must read it.
version: 1
namespaces: [acme]
logging-namespaces: [acme_log]
header-folders: [acme_headers]
aliases: [{from: acme_legacy, to: acme}]
hints:
  - {means: lock, names: [Critical], parts: [latch], except: [unlatch]}
  - {means: thread-name, names: [label_thread]}
  - {means: io, names: [touch_disk]}
  - {means: length, names: [cut_to]}
  - {means: shared-owner, names: [SharedRef]}
  - {means: sole-owner, names: [UniqueRef]}
  - {means: view, names: [Slice]}
  - {means: uncopyable, names: [Pinned]}
  - {means: value, names: [Money]}
types:
  - names: [acme::ElasticPool]
    kind: pool
    queue: bounded
    destructor: drops
    threads: 0
    max-threads: 1
    capacity: limit
    queue-from: 3
    caller-runs: [{argument: policy, names: [run_inline]}]
    grows-last: [{argument: 4, values: [1, 2], bits: 8}]
    entry: run
    global: the elastic pool
    for-io: true
    weak: true
    unique-keys: true
    unnamed-workers: true
    needs-threads: true
    methods:
      - names: [post, constructor]
        role: submit
        subject: this
        value: 0
        timeout: deadline
        when: [{argument: 1}]
        unless: [{argument: 2}]
        success: 0
        failure: -1
        global: the elastic pool
        limits: [receive]
        remedy: set a receive timeout
        blocks: true
        refuses: true
        synchronous: true
        may-run-inline: true
        binds-arguments: true
        emplaces: true
        once: true
        one-shot: true
        helps: true
        no-timed-form: true
        hides-errors: true
        reports-errors: true
        named: true
        truncates: true
  - names: [acme::WorkerPool]
    kind: pool
    queue: unbounded
    destructor: drains
    methods: [{names: [post], role: submit}]
  - {names: [acme::Future], kind: future, methods: [{names: [get], role: wait}]}
  - {names: [acme::Loop], kind: event-loop, queue: none, destructor: nothing}
  - {names: [acme::Executor], kind: executor}
  - {names: [acme::Queue], kind: queue}
  - {names: [acme::List], kind: container}
  - {names: [acme::Thread], kind: thread}
  - {names: [acme::Runnable], kind: runnable}
  - {names: [acme::Guard], kind: lock-guard}
  - {names: [acme::QueueFull], kind: queue-full}
  - {names: [acme::Box], kind: holder}
  - {names: [acme::String], kind: text}
  - {names: [acme::Settings], kind: plain}
functions:
  - {names: [acme::run_shared], role: submit, global: the shared pool}
  - {names: ["acme::Status(acme::Settings)"], role: io}
  - {names: [acme::call_forward], role: forward}
  - {names: [acme::call_move], role: move}
  - {names: [acme::call_reference], role: reference}
  - {names: [acme::call_element], role: element}
  - {names: [acme::call_assign], role: assign}
  - {names: [acme::call_add], role: add}
  - {names: [acme::call_subtract], role: subtract}
  - {names: [acme::call_swap], role: swap}
  - {names: [acme::call_make], role: make}
  - {names: [acme::call_bind], role: bind}
  - {names: [acme::call_invoke], role: invoke}
  - {names: [acme::call_push], role: push}
  - {names: [acme::call_pop], role: pop}
  - {names: [acme::call_size], role: size}
  - {names: [acme::call_empty], role: empty}
  - {names: [acme::call_clear], role: clear}
  - {names: [acme::call_find], role: find}
  - {names: [acme::call_set_capacity], role: set-capacity}
  - {names: [acme::call_call], role: call}
  - {names: [acme::call_callback], role: callback}
  - {names: [acme::call_thread], role: thread}
  - {names: [acme::call_async], role: async}
  - {names: [acme::call_submit], role: submit}
  - {names: [acme::call_global_pool], role: global-pool}
  - {names: [acme::call_strand], role: strand}
  - {names: [acme::call_run_loop], role: run-loop}
  - {names: [acme::call_set_threads], role: set-threads}
  - {names: [acme::call_stand_aside], role: stand-aside}
  - {names: [acme::call_core_count], role: core-count}
  - {names: [acme::call_carry_context], role: carry-context}
  - {names: [acme::call_wrap], role: wrap}
  - {names: [acme::call_reject_handler], role: reject-handler}
  - {names: [acme::call_wait], role: wait}
  - {names: [acme::call_poll], role: poll}
  - {names: [acme::call_get_future], role: get-future}
  - {names: [acme::call_fulfil], role: fulfil}
  - {names: [acme::call_settled], role: settled}
  - {names: [acme::call_continuation], role: continuation}
  - {names: [acme::call_watch], role: watch}
  - {names: [acme::call_spin_events], role: spin-events}
  - {names: [acme::call_cancel], role: cancel}
  - {names: [acme::call_join], role: join}
  - {names: [acme::call_detach], role: detach}
  - {names: [acme::call_stop], role: stop}
  - {names: [acme::call_name_thread], role: name-thread}
  - {names: [acme::call_current_thread], role: current-thread}
  - {names: [acme::call_idle], role: idle}
  - {names: [acme::call_acquire], role: acquire}
  - {names: [acme::call_await], role: await}
  - {names: [acme::call_lock], role: lock}
  - {names: [acme::call_unlock], role: unlock}
  - {names: [acme::call_sleep], role: sleep}
  - {names: [acme::call_yield], role: yield}
  - {names: [acme::call_clock], role: clock}
  - {names: [acme::call_io], role: io}
  - {names: [acme::call_open], role: open}
  - {names: [acme::call_in_memory], role: in-memory}
  - {names: [acme::call_set_timeout], role: set-timeout}
  - {names: [acme::call_throws], role: throws}
  - {names: [acme::call_minimum], role: minimum}
