// RUN: %expect unnamed-thread %s
#include <pthread.h>

struct Ledger
{
	long entries = 0;
	void compact() { entries /= 2; }
};

namespace faulty
{
class Housekeeper
{
public:
	bool launch()
	{
		pthread_attr_t attr;
		pthread_attr_init(&attr);
		pthread_attr_setdetachstate(&attr, PTHREAD_CREATE_DETACHED);
		const int err = pthread_create(&mId, &attr, &Housekeeper::bounce, this); // expect
		pthread_attr_destroy(&attr);
		return err == 0;
	}

private:
	static void* bounce(void* self)
	{
		static_cast<Housekeeper*>(self)->mLedger.compact();
		return nullptr;
	}
	pthread_t mId{};
	Ledger mLedger;
};
}

namespace repaired
{
class Housekeeper
{
public:
	bool launch(const char* title)
	{
		if (pthread_create(&mId, nullptr, &Housekeeper::bounce, this) != 0)
			return false;
		pthread_setname_np(mId, title);
		pthread_detach(mId);
		return true;
	}

private:
	static void* bounce(void* self)
	{
		static_cast<Housekeeper*>(self)->mLedger.compact();
		return nullptr;
	}
	pthread_t mId{};
	Ledger mLedger;
};
}
