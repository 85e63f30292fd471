# pthreads, the C library and the system calls that block.
version: 1
functions:
  - {names: [pthread_create], role: thread, success: 0, subject: 0, value: 2, binds-arguments: true}
  - {names: [thrd_create], role: thread, subject: 0, value: 1, binds-arguments: true}
  - {names: [pthread_join, thrd_join], role: join}
  - {names: [pthread_timedjoin_np, pthread_clockjoin_np], role: join, timeout: 2}
  - {names: [pthread_detach, thrd_detach], role: detach}
  # PTHREAD_CREATE_DETACHED
  - {names: [pthread_attr_setdetachstate], role: detach, when: [{argument: 1, values: [1]}]}
  - {names: [pthread_cancel], role: cancel}
  - {names: [pthread_self], role: current-thread}
  - {names: [pthread_setname_np, pthread_set_name_np], role: name-thread, subject: 0, value: 1}
  # PR_SET_NAME
  - {names: [prctl], role: name-thread, value: 1, truncates: true, when: [{argument: 0, values: [15]}]}
  # SYS_prctl on x86-64 and on AArch64
  - names: [syscall]
    role: name-thread
    value: 2
    truncates: true
    when: [{argument: 0, values: [157, 167]}, {argument: 1, values: [15]}]
  - {names: [pthread_cond_wait, cnd_wait], role: idle}
  - {names: [pthread_cond_timedwait, pthread_cond_clockwait, cnd_timedwait], role: idle, timeout: 2}
  - {names: [pthread_barrier_wait, pause, sigwait, sigwaitinfo, sigsuspend], role: await, blocks: true}
  - {names: [pthread_mutex_lock], role: lock}
  - {names: [pthread_mutex_unlock], role: unlock}
  - {names: [sem_wait], role: acquire, blocks: true}
  - {names: [sem_trywait], role: acquire, refuses: true, success: 0}
  - {names: [sem_timedwait], role: acquire, refuses: true, success: 0, timeout: 1}
  - {names: [sem_post], role: release}
  - {names: [sleep, usleep, nanosleep, clock_nanosleep], role: sleep}
  - {names: [sched_yield, pthread_yield], role: yield}
  - {names: [time, gettimeofday, clock_gettime], role: clock}
  - {names: [sysconf, get_nprocs], role: core-count}

  # Writing to the terminal and appending to a file are logging.
  - {names: [fopen, fopen64], role: io, disk: true,
     unless: [{argument: 1, names: [a, a+, ab, ab+, a+b, at, ae, a+e, abe]}]}
  - {names: [open, open64], role: io, disk: true, unless: [{argument: 1, bits: 0x400}]}
  - {names: [fwrite], role: io, disk: true, unless: [{argument: 3, names: [stdout, stderr]}]}
  - {names: [write, writev], role: io, pollable: true, limits: [send],
     unless: [{argument: 0, values: [1, 2]}], remedy: set SO_SNDTIMEO on the socket}
  - names: [openat, creat, pread, pread64, preadv, pwrite, pwrite64, pwritev, sendfile, fread, fgets,
            fgetc, fscanf, opendir, readdir]
    role: io
    disk: true
  - {names: [fsync, fdatasync, sync, syncfs, getchar, scanf, system, popen, pclose], role: io}
  - {names: [stat, stat64, lstat, lstat64, access, statfs, statvfs, realpath], role: file-status}
  # LOCK_NB and LOCK_UN; WNOHANG.
  - {names: [flock], role: io, unless: [{argument: 1, bits: 12}]}
  - {names: [waitpid, wait4], role: io, unless: [{argument: 2, bits: 1}]}
  - {names: [waitid], role: io, unless: [{argument: 3, bits: 1}]}
  - {names: [eventfd, memfd_create, fmemopen, open_memstream], role: in-memory}

  # With no host, AI_NUMERICHOST or NI_NUMERICHOST, there is no lookup.
  - {names: [getaddrinfo], role: io, unless: [{argument: 0, values: [0]}, {argument: ai_flags, bits: 4}]}
  - {names: [getnameinfo], role: io, unless: [{argument: 6, bits: 1}]}
  - names: [gethostbyname, gethostbyname2, gethostbyname_r, gethostbyaddr, res_query, res_search,
            res_send, res_nquery, res_nsearch, res_nsend]
    role: io

  # SOCK_NONBLOCK, MSG_DONTWAIT, SO_RCVTIMEO and SO_SNDTIMEO have their Linux values.
  # A datagram is sent at once.
  - {names: [socket], role: open, limits: [send, readiness], when: [{argument: 1, values: [2, 0x80002]}]}
  - {names: [socket], role: open, unless: [{argument: 1, bits: 0x800}]}
  # A listener waits by design.
  - {names: [accept, accept4], role: open, blocks: true, accepts: true, pollable: true,
     unless: [{argument: 3, bits: 0x800}]}
  - {names: [accept4], role: io, accepts: true, pollable: true}
  - names: [recv, recvfrom]
    role: io
    pollable: true
    limits: [receive]
    unless: [{argument: 3, bits: 0x40}]
    remedy: set SO_RCVTIMEO on the socket; SO_SNDTIMEO does not limit a receive
  - {names: [read, readv], role: io, pollable: true, limits: [receive], remedy: set SO_RCVTIMEO on the socket}
  - {names: [recvmsg], role: io, pollable: true, limits: [receive], unless: [{argument: 2, bits: 0x40}],
     remedy: set SO_RCVTIMEO on the socket}
  - names: [send, sendto]
    role: io
    pollable: true
    limits: [send]
    unless: [{argument: 3, bits: 0x40}]
    remedy: set SO_SNDTIMEO on the socket
  - {names: [sendmsg], role: io, pollable: true, unless: [{argument: 2, bits: 0x40}]}
  # The kernel gives up on a connect by itself.
  - {names: [connect], role: io, pollable: true}
  - {names: [setsockopt], role: set-timeout, limits: [receive], when: [{argument: 2, values: [20, 66]}]}
  - {names: [setsockopt], role: set-timeout, limits: [send], when: [{argument: 2, values: [21, 67]}]}
  # F_SETFL and FIONBIO switch a socket to non-blocking mode. FIONREAD tells how much is ready.
  - {names: [fcntl, fcntl64], role: set-timeout, limits: [receive, send, readiness], when: [{argument: 1, values: [4]}]}
  - {names: [ioctl], role: set-timeout, limits: [receive, send, readiness],
     when: [{argument: 1, values: [0x5421, 0x541B]}]}
  # These wait for a socket, and limit the wait unless their timeout is -1 or null.
  - {names: [poll], role: io, when: [{argument: 2, values: [-1]}]}
  - {names: [ppoll], role: io, when: [{argument: 2, values: [0]}]}
  - {names: [select, pselect], role: io, when: [{argument: 4, values: [0]}]}
  - {names: [poll, ppoll, select, pselect, epoll_wait], role: set-timeout, helps: true,
     limits: [receive, send, readiness]}
