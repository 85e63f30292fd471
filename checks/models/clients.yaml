# Clients whose calls block on a network, a disk or a device.
version: 1
namespaces: [cpr]
signature-headers: [cpr/cpr.h]
types:
  # Its default timeouts are finite.
  - names: [httplib::Client, httplib::SSLClient]
    methods:
      - {names: [Get, Post, Put, Patch, Delete, Head, send], role: io}
  - names: [cpr::Session]
    methods:
      - {names: [constructor], role: open}
      - {names: [SetTimeout, SetLowSpeed], role: set-timeout, limits: [request]}
      - {names: [SetOption], role: set-timeout, limits: [request], when: [{argument: 0, names: [Timeout, LowSpeed]}]}
      - {names: [Get, Post, Put, Patch, Delete, Head, Options, Download], role: io, limits: [request],
         remedy: call SetTimeout on the session; SetConnectTimeout covers only connecting}
  - names: [cpr::ThreadPool]
    kind: pool
    queue: unbounded
    destructor: drops
    threads: min_threads
    max-threads: max_threads
    methods:
      - {names: [Submit], role: submit, binds-arguments: true}
      - {names: [Wait], role: join}
      - {names: [Stop], role: stop}
  - names: [cpr::AsyncWrapper]
    kind: future
    methods:
      - {names: [get], role: wait}
      - {names: [wait], role: wait, hides-errors: true}
      - {names: [wait_for, wait_until], role: poll, timeout: 0, success: 0, failure: 1}
      - {names: [Cancel], role: cancel}
functions:
  - {names: [curl_easy_init], role: open}
  - names: [curl_easy_perform]
    role: io
    limits: [transfer]
    remedy: set CURLOPT_TIMEOUT; CURLOPT_CONNECTTIMEOUT covers only connecting
  - {names: [curl_easy_reset], role: open, subject: 0}
  # CURLOPT_TIMEOUT and _TIMEOUT_MS.
  - {names: [curl_easy_setopt], role: set-timeout, value: 2, limits: [transfer],
     when: [{argument: 1, values: [13, 155]}]}
  # CURLOPT_LOW_SPEED_TIME needs CURLOPT_LOW_SPEED_LIMIT.
  - {names: [curl_easy_setopt], role: set-timeout, value: 2, limits: [transfer], requires: [speed],
     when: [{argument: 1, values: [20]}]}
  - {names: [curl_easy_setopt], role: set-timeout, value: 2, limits: [speed],
     when: [{argument: 1, values: [19]}]}
  # A progress callback can end a transfer, once CURLOPT_NOPROGRESS is 0.
  - {names: [curl_easy_setopt], role: set-timeout, value: 2, limits: [transfer], requires: [progress],
     when: [{argument: 1, values: [20056, 20219]}]}
  - {names: [curl_easy_setopt], role: set-timeout, limits: [progress],
     when: [{argument: 1, values: [43]}], unless: [{argument: 2, values: [1]}]}

  # cpr::ConnectTimeout covers only connecting.
  - names: [cpr::Get, cpr::Post, cpr::Put, cpr::Patch, cpr::Delete, cpr::Head, cpr::Options, cpr::Download]
    role: io
    no-timed-form: true
    limits: [request]
    remedy: pass a cpr::Timeout
    unless: [{argument: any, names: [Timeout, LowSpeed]}]
  - names: [cpr::Get, cpr::Post, cpr::Put, cpr::Patch, cpr::Delete, cpr::Head, cpr::Options, cpr::Download]
    role: io
  - {names: [cpr::async], role: submit, binds-arguments: true, global: cpr's global pool, for-io: true}

  - {names: [redisConnect, redisConnectUnix, redisConnectWithTimeout, redisConnectUnixWithTimeout], role: open, blocks: true}
  - names: [redisCommand, redisvCommand, redisCommandArgv, redisGetReply]
    role: io
    limits: [command]
    remedy: call redisSetTimeout; redisConnectWithTimeout covers only connecting
  # Its options may hold a command timeout.
  - {names: [redisConnectWithOptions], role: io}
  - {names: [redisSetTimeout], role: set-timeout, limits: [command]}

  # The only limit on a query is the server's statement_timeout, which the connection string or a
  # statement can set.
  - {names: [PQconnectdb], role: open, blocks: true, value: 0}
  - names: [PQexec, PQexecParams, PQexecPrepared, PQprepare]
    role: io
    limits: [statement_timeout]
    remedy: use PQsendQuery with a timed poll, or set statement_timeout, which needs a responsive server
  - {names: [PQconnectdbParams, PQsetdbLogin, PQreset, PQgetResult], role: io}

  - {names: [mysql_init], role: open}
  - names: [mysql_query, mysql_real_query, mysql_store_result]
    role: io
    limits: [read]
    remedy: set MYSQL_OPT_READ_TIMEOUT before connecting; MYSQL_OPT_CONNECT_TIMEOUT covers only connecting
  - {names: [mysql_real_connect, mysql_stmt_execute], role: io}
  # MYSQL_READ_DEFAULT_FILE and _GROUP, whose options are out of sight, and MYSQL_OPT_READ_TIMEOUT.
  - {names: [mysql_options, mysql_optionsv], role: set-timeout, limits: [read], when: [{argument: 1, values: [4, 5, 11]}]}

  - {names: [sqlite3_step, sqlite3_exec], role: io, disk: true}
  - {names: [ub_resolve, ldap_search_ext_s, ldap_sasl_bind_s, ldap_simple_bind_s], role: io}
  - names: [libusb_control_transfer, libusb_bulk_transfer, libusb_interrupt_transfer, SCardConnect,
            SCardTransmit, SCardListReaders]
    role: io
  - {names: [SSL_connect, SSL_accept, SSL_read, SSL_write], role: io, pollable: true}
