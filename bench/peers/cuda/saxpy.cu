#include "Device.h"

double run(const Call *call) {
  Session session(call);
  float a = session.scalar<float>(0);
  return timeMap(session, 1, [a] __device__(float x, float y) { return a * x + y; });
}
