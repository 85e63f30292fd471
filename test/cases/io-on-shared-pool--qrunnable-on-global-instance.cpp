// RUN: %expect io-on-shared-pool %s %qt5
#include <QFile>
#include <QRunnable>
#include <QThread>
#include <QThreadPool>
#include <QtConcurrentRun>

class PayslipExport : public QRunnable
{
  public:
    PayslipExport( const QString &path, const QByteArray &body ) : mPath( path ), mBody( body ) {}
    void run() override
    {
      for ( int tries = 0; tries < 5 && !store(); ++tries )
        QThread::msleep( 400 );
    }

  private:
    bool store() const
    {
      QFile out( mPath );
      return out.open( QIODevice::WriteOnly ) && out.write( mBody ) == mBody.size();
    }
    QString mPath;
    QByteArray mBody;
};

static int netPay( int gross ) { return gross - gross / 5; }

namespace faulty
{
  class Payroll
  {
    public:
      QFuture<int> preview( int gross ) { return QtConcurrent::run( netPay, gross ); }
      void publish( const QString &path, const QByteArray &body )
      {
        auto *job = new PayslipExport( path, body );
        exporters()->start( job ); // expect
      }

    private:
      static QThreadPool *exporters() { return QThreadPool::globalInstance(); }
  };
}

namespace repaired
{
  class Payroll
  {
    public:
      QFuture<int> preview( int gross ) { return QtConcurrent::run( netPay, gross ); }
      void publish( const QString &path, const QByteArray &body )
      {
        auto *job = new PayslipExport( path, body );
        exporters()->start( job );
      }

    private:
      QThreadPool *exporters() { return &mExporters; }
      QThreadPool mExporters;
  };
}
