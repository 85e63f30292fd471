// What the service depends on. A sleep stands for each round trip.

#pragma once

#include <string>

int units_in_stock(int item);
void store_audit_entry(int order);
/// The mail server is having a slow day.
void send_mail(const std::string &message);
