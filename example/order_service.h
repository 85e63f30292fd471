#pragma once

#include "audit_log.h"
#include "worker_pool.h"

struct Order {
  int id, item, units;
};

class OrderService {
public:
  /// The price in cents, or 0 if the item is out of stock.
  long place(Order order);

private:
  AuditLog audit_;
  WorkerPool receipts_{2};
};
