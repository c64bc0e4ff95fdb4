#include "../BlackScholes.h"
#include "Device.h"

double run(const Call *call) {
  Session session(call);
  return timeMap(session, 0,
                 [] __device__(float price, float years) { return callPrice(price, years); });
}
