# Qt 5 and 6.
version: 1
namespaces: [QtConcurrent, QtPrivate]
header-folders: [QtCore, QtConcurrent, QtNetwork, QtGui, QtWidgets, QtSql, QtDBus, QtQml, QtQuick, QtTest]
signature-headers: [QtCore/QtCore, QtConcurrent/QtConcurrent, QtNetwork/QtNetwork, QtGui/QtGui,
                    QtWidgets/QtWidgets, QtSql/QtSql, QtDBus/QtDBus, QtQml/QtQml, QtQuick/QtQuick,
                    QtTest/QtTest]
types:
  - names: [QThreadPool]
    kind: pool
    queue: unbounded
    destructor: drains
    methods:
      - {names: [start], role: submit, value: 0}
      - {names: [tryStart], role: submit, value: 0, refuses: true}
      - {names: [globalInstance], role: global-pool, global: Qt's global thread pool}
      - {names: [setMaxThreadCount], role: set-threads, value: 0}
      - {names: [releaseThread], role: stand-aside}
      - {names: [waitForDone], role: join, when: [{argument: 0, values: [-1]}]}
      - {names: [waitForDone], role: join, timeout: 0}
      - {names: [activeThreadCount], role: size, excludes-queued: true}
      - {names: [clear], role: stop}
  - names: [QRunnable]
    kind: runnable
    entry: run
    methods:
      - {names: [create], role: wrap, value: 0}
  # Qt names these threads after their class.
  - names: [QThread]
    kind: runnable
    entry: run
    methods:
      - {names: [create], role: thread, value: 0, binds-arguments: true, named: true}
      - {names: [start], role: thread, value: this, named: true}
      - {names: [wait], role: join, timeout: 0}
      - {names: [requestInterruption], role: cancel}
      - {names: [sleep, msleep, usleep], role: sleep}
      - {names: [yieldCurrentThread], role: yield}
      - {names: [idealThreadCount], role: core-count}
      - {names: [currentThread, currentThreadId], role: current-thread}
  - names: [QFuture]
    kind: future
    methods:
      - {names: [result, results, resultAt, takeResult, waitForFinished, begin, constBegin, operator T],
         role: wait, no-timed-form: true, helps: true}
      - {names: [isFinished], role: poll}
      - {names: [isRunning], role: poll, success: 0}
      - {names: [cancel], role: cancel}
      # QtFuture::Launch::Async is 1.
      - {names: [then], role: continuation, global: Qt's global thread pool, when: [{argument: 0, values: [1]}]}
      - {names: [then], role: continuation, executor: 0, when: [{argument: pool}]}
      - {names: [then], role: continuation, executor: context, when: [{argument: context}]}
      - {names: [then], role: continuation}
  - names: [QFutureWatcher]
    methods:
      - {names: [setFuture], role: watch, value: 0}
      - {names: [isFinished], role: poll}
      - {names: [isRunning], role: poll, success: 0}
      - {names: [waitForFinished, result, resultAt], role: await, helps: true}
  - names: [QFutureSynchronizer]
    destructor: drains
    methods:
      - {names: [setFuture, addFuture], role: watch, value: 0}
      - {names: [waitForFinished], role: await, helps: true}
  - names: [QEventLoop]
    methods:
      - {names: [exec], role: spin-events}
  - names: [QList, QVector, QQueue]
    kind: container
    methods:
      - {names: [append, prepend, enqueue, push_back, operator<<, operator+=], role: push, value: 0}
      - {names: [dequeue, takeFirst, removeFirst, pop_front], role: pop, fifo: true}
      - {names: [takeLast, takeAt], role: pop}
      - {names: [first, last, head, front, at, begin], role: element}
      - {names: [size, count, length], role: size}
      - {names: [isEmpty, empty], role: empty}
      - {names: [contains, indexOf], role: find}
      - {names: [clear], role: clear}
      - {names: [swap], role: swap}
  - names: [QWaitCondition]
    methods:
      - {names: [wait], role: idle, timeout: 1}
  - names: [QSemaphore]
    methods:
      - {names: [acquire], role: acquire, blocks: true}
      - {names: [tryAcquire], role: acquire, refuses: true}
      - {names: [release], role: release}
  - names: [QMutex]
    methods:
      - {names: [lock], role: lock}
      - {names: [unlock], role: unlock}
  - names: [QMutexLocker]
    kind: lock-guard
    methods:
      - {names: [constructor, relock], role: lock}
      - {names: [unlock], role: unlock}
  - names: [QElapsedTimer, QDeadlineTimer]
    methods:
      - {names: [elapsed, hasExpired, remainingTime], role: clock}
  - names: [QFile, QSaveFile, QTemporaryFile]
    methods:
      # QIODevice::Append marks a log.
      - {names: [open], role: io, disk: true,
         unless: [{argument: 0, bits: 4}, {argument: 0, names: [stdout, stderr]}]}
      - {names: [read, readAll, readLine, copy, commit], role: io, disk: true}
      - {names: [exists], role: file-status}
  - names: [QIODevice]
    methods:
      - {names: [open], role: io, disk: true, when: [{argument: this, names: [QFile, QSaveFile, QTemporaryFile]}],
         unless: [{argument: 0, bits: 4}]}
      - {names: [read, readAll, readLine], role: io, disk: true,
         when: [{argument: this, names: [QFile, QSaveFile, QTemporaryFile]}]}
  - names: [QFileInfo]
    methods:
      - {names: [exists, isFile, isDir, isReadable, size, lastModified, canonicalFilePath], role: file-status}
  # These work on memory too, so they count only when given a file's name.
  - names: [QImage, QPixmap, QImageReader, QImageWriter]
    methods:
      - {names: [constructor, load, save], role: io, disk: true, when: [{argument: fileName}]}
  - names: [QDir, QDirIterator]
    methods:
      - {names: [entryList, entryInfoList, removeRecursively, hasNext], role: io, disk: true}
  - names: [QAbstractSocket, QLocalSocket, QProcess]
    methods:
      - names: [waitForConnected, waitForDisconnected, waitForEncrypted, waitForReadyRead,
                waitForBytesWritten, waitForStarted, waitForFinished, execute]
        role: io
  - names: [QtConcurrent::QTaskBuilder]
    methods:
      - {names: [spawn], role: submit, value: this, global: Qt's global thread pool}
      - {names: [onThreadPool], role: wrap, value: this, executor: 0}
      - {names: [withArguments, withPriority], role: wrap, value: this}
functions:
  - {names: [QtConcurrent::task], role: wrap, value: 0}
  - {names: [QtConcurrent::run], role: submit, binds-arguments: true, global: Qt's global thread pool}
  - names: [QtConcurrent::map, QtConcurrent::mapped, QtConcurrent::mappedReduced, QtConcurrent::filter,
            QtConcurrent::filtered, QtConcurrent::filteredReduced]
    role: submit
    workers-only: true
    global: Qt's global thread pool
  - names: [QtConcurrent::blockingMap, QtConcurrent::blockingMapped, QtConcurrent::blockingMappedReduced,
            QtConcurrent::blockingFilter, QtConcurrent::blockingFiltered, QtConcurrent::blockingFilteredReduced]
    role: submit
    synchronous: true
    global: Qt's global thread pool
  - {names: [QSqlQuery::exec, QSqlDatabase::open, QHostInfo::fromName,
             QNetworkProxyFactory::systemProxyForQuery], role: io}
  - {names: [qAsConst], role: forward}
  - {names: [qMin], role: minimum}
  - {names: [qMax], role: maximum}
