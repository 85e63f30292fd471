#include "order_service.h"

#include "backends.h"

#include <chrono>
#include <string>

namespace {

WorkerPool shared_pool(4);

long price_of(Order order) { return (250L + order.item % 90) * order.units; }

/// With its attachment, a receipt is 64 KiB.
std::string receipt_for(Order order, long cents) {
  return std::to_string(order.id) + ": " + std::to_string(cents) + std::string(65536, ' ');
}

} // namespace

long OrderService::place(Order order) {
  auto stock = shared_pool.enqueue([order] { return units_in_stock(order.item); });
  auto price = shared_pool.enqueue([order] { return price_of(order); });
  const bool in_stock = stock.get() >= order.units;
  const long cents = price.get();
  if (!in_stock)
    return 0;

  const AuditLog::Write entry = [order] { store_audit_entry(order.id); };
  while (!audit_.try_submit(entry))
    std::this_thread::sleep_for(std::chrono::milliseconds(1));

  receipts_.enqueue([receipt = receipt_for(order, cents)] { send_mail(receipt); });
  return cents;
}
