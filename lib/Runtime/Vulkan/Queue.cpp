#include "Runtime/Vulkan/Queue.h"

#include "Runtime/Memory/ByteSize.h"

#include <algorithm>
#include <chrono>
#include <cstring>

namespace sarek::runtime::vulkan {

constexpr uint32_t commandsPerBatch = 64;
constexpr uint64_t stagingPerBatch = 4 * MiB;
/// Waking a thread that sleeps on a fence takes longer than most kernels do.
constexpr std::chrono::milliseconds spinTime{50};

constexpr VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
constexpr VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkPipelineStageFlags host = VK_PIPELINE_STAGE_HOST_BIT;

Result<std::unique_ptr<Queue>> Queue::open(const Context &vk) {
  std::unique_ptr<Queue> queue(new Queue(vk));
  vk.vkGetDeviceQueue(vk.device, vk.gpu.queueFamily, 0, &queue->handle);
  queue->staging = Storage::create(vk, queue->batches.size() * stagingPerBatch, Placement::Host);
  if (!queue->staging)
    return describe(VK_ERROR_OUT_OF_HOST_MEMORY, "allocate a staging buffer");
  for (uint64_t offset = 0; Batch &batch : queue->batches) {
    batch.staging = {queue->staging.get(), std::exchange(offset, offset + stagingPerBatch)};
    if (VkResult result = queue->create(batch))
      return describe(result, "create a command buffer");
  }
  if (!queue->begin())
    return queue->status().error();
  return queue;
}

VkResult Queue::create(Batch &batch) {
  VkCommandPoolCreateInfo commandPool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                         VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, vk.gpu.queueFamily};
  if (VkResult result = vk.create(vk.vkCreateCommandPool, commandPool, batch.commandPool))
    return result;
  VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                          batch.commandPool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  if (VkResult result = vk.vkAllocateCommandBuffers(vk.device, &commands, &batch.commands))
    return result;
  VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, descriptorsPerBatch};
  VkDescriptorPoolCreateInfo descriptorPool = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, commandsPerBatch, 1, &size};
  if (VkResult result = vk.create(vk.vkCreateDescriptorPool, descriptorPool, batch.descriptorPool))
    return result;
  VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  return vk.create(vk.vkCreateFence, fence, batch.fence);
}

Queue::~Queue() {
  vk.vkDeviceWaitIdle(vk.device);
  vk.vkDestroyQueryPool(vk.device, timestamps, nullptr);
  for (Batch &batch : batches) {
    vk.vkDestroyFence(vk.device, batch.fence, nullptr);
    vk.vkDestroyCommandPool(vk.device, batch.commandPool, nullptr);
    vk.vkDestroyDescriptorPool(vk.device, batch.descriptorPool, nullptr);
  }
}

Result<> Queue::dispatch(const Pipeline &pipeline, std::span<const VkDescriptorBufferInfo> bindings,
                         std::span<const char> pushConstants, const Grid &grid) {
  if (!prepare(compute, bindings.size(), 0))
    return status();
  VkCommandBuffer commands = current().commands;
  vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);

  if (!bindings.empty()) {
    VkDescriptorSetAllocateInfo request = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                           current().descriptorPool, 1, &pipeline.setLayout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    if (!succeeds(vk.vkAllocateDescriptorSets(vk.device, &request, &set), "bind the arrays"))
      return status();
    descriptorWrites.clear();
    for (const VkDescriptorBufferInfo &binding : bindings)
      descriptorWrites.push_back({.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = set,
                                  .dstBinding = uint32_t(descriptorWrites.size()),
                                  .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .pBufferInfo = &binding});
    vk.vkUpdateDescriptorSets(vk.device, bindings.size(), descriptorWrites.data(), 0, nullptr);
    vk.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0, 1,
                               &set, 0, nullptr);
  }
  if (!pushConstants.empty())
    vk.vkCmdPushConstants(commands, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          pushConstants.size(), pushConstants.data());
  vk.vkCmdDispatch(commands, grid[0], grid[1], grid[2]);
  return {};
}

Result<> Queue::clear(Place place, uint64_t bytes) {
  if (prepare(transfer, 0, 0))
    vk.vkCmdFillBuffer(current().commands, place.storage->buffer, place.offset, roundUp(bytes, 4),
                       0);
  return status();
}

Result<> Queue::write(Place to, std::span<const char> from) {
  for (uint64_t done = 0; done < from.size();) {
    uint64_t bytes = std::min(from.size() - done, stagingPerBatch);
    if (!prepare(transfer, 0, bytes))
      break;
    Batch &batch = current();
    VkBufferCopy copy = {batch.staging.offset + batch.stagingUsed - bytes, to.offset + done, bytes};
    std::memcpy(staging->mapped + copy.srcOffset, from.data() + done, bytes);
    vk.vkCmdCopyBuffer(batch.commands, staging->buffer, to.storage->buffer, 1, &copy);
    done += bytes;
  }
  return status();
}

Result<> Queue::read(std::span<char> to, Place from) {
  for (uint64_t done = 0; done < to.size();) {
    uint64_t bytes = std::min(to.size() - done, stagingPerBatch);
    if (!prepare(transfer, 0, bytes))
      break;
    Batch &batch = current();
    VkBufferCopy copy = {from.offset + done, batch.staging.offset + batch.stagingUsed - bytes,
                         bytes};
    vk.vkCmdCopyBuffer(batch.commands, from.storage->buffer, staging->buffer, 1, &copy);
    batch.delivery = to.subspan(done, bytes);
    done += bytes;
    if (!submit())
      break;
  }
  return finish();
}

Result<> Queue::finish() {
  if (idle || failure || (current().commandCount > 0 && !submit()))
    return status();
  for (uint64_t later = 1; later < batches.size(); ++later)
    if (!await(batches[(turn + later) % batches.size()]))
      return status();
  idle = true;
  return {};
}

Result<double> Queue::time(const std::function<Result<>()> &work) {
  const char *action = "time a kernel";
  VkQueryPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                .queryCount = 2};
  if (!timestamps)
    succeeds(vk.create(vk.vkCreateQueryPool, pool, timestamps), action);
  if (Result<> done = stamp(0) ? work() : status(); !done)
    return done.error();

  uint64_t ticks[2] = {};
  if (!stamp(1) || !finish() ||
      !succeeds(vk.vkGetQueryPoolResults(vk.device, timestamps, 0, 2, sizeof(ticks), ticks,
                                         sizeof(ticks[0]),
                                         VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                action))
    return status().error();
  uint64_t elapsed = (ticks[1] - ticks[0]) & (UINT64_MAX >> (64 - vk.gpu.timestampBits));
  return static_cast<double>(elapsed) * vk.gpu.nanosecondsPerTick / 1e6;
}

bool Queue::stamp(uint32_t query) {
  if (!prepare(compute, 0, 0))
    return false;
  if (query == 0)
    vk.vkCmdResetQueryPool(current().commands, timestamps, 0, 2);
  vk.vkCmdWriteTimestamp(current().commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps,
                         query);
  return true;
}

bool Queue::prepare(VkPipelineStageFlags stage, uint32_t descriptors, uint64_t stagingBytes) {
  auto stagingEnd = [&] { return roundUp(current().stagingUsed, bindingUnit) + stagingBytes; };
  bool full = current().commandCount == commandsPerBatch ||
              current().descriptorCount + descriptors > descriptorsPerBatch ||
              stagingEnd() > stagingPerBatch;
  if (failure || (full && !submit()))
    return false;

  Batch &batch = current();
  if (batch.commandCount++ > 0)
    barrier(stage);
  batch.descriptorCount += descriptors;
  batch.stagingUsed = stagingEnd();
  lastStage = stage;
  idle = false;
  return true;
}

/// It names only the stage of the last command: the barriers before that one form a chain with it.
void Queue::barrier(VkPipelineStageFlags next) {
  VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER};
  memory.srcAccessMask =
      lastStage == compute ? VK_ACCESS_SHADER_WRITE_BIT : VK_ACCESS_TRANSFER_WRITE_BIT;
  if (next & compute)
    memory.dstAccessMask |= VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;
  if (next & transfer)
    memory.dstAccessMask |= VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
  if (next & host)
    memory.dstAccessMask |= VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT;
  vk.vkCmdPipelineBarrier(current().commands, lastStage, next, 0, 1, &memory, 0, nullptr, 0,
                          nullptr);
}

bool Queue::submit() {
  Batch &batch = current();
  barrier(compute | transfer | host);
  VkSubmitInfo submission = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .commandBufferCount = 1,
                             .pCommandBuffers = &batch.commands};
  if (!succeeds(vk.vkEndCommandBuffer(batch.commands), "record the GPU's work") ||
      !succeeds(vk.vkQueueSubmit(handle, 1, &submission, batch.fence), "start the GPU's work"))
    return false;
  batch.submitted = true;
  ++turn;
  // Doing this at once hides it behind the device's work.
  return begin();
}

bool Queue::begin() {
  Batch &batch = current();
  if (!await(batch))
    return false;
  batch.commandCount = batch.descriptorCount = batch.stagingUsed = 0;
  VkCommandBufferBeginInfo once = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                   VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  const char *action = "record the GPU's work";
  return succeeds(vk.vkResetFences(vk.device, 1, &batch.fence), action) &&
         succeeds(vk.vkResetCommandPool(vk.device, batch.commandPool, 0), action) &&
         succeeds(vk.vkResetDescriptorPool(vk.device, batch.descriptorPool, 0), action) &&
         succeeds(vk.vkBeginCommandBuffer(batch.commands, &once), action);
}

bool Queue::await(Batch &batch) {
  if (!std::exchange(batch.submitted, false))
    return true;
  VkResult result = VK_NOT_READY;
  // A driver that runs on the CPU needs the core.
  if (vk.gpu.info.vulkan.isHardware) {
    auto deadline = std::chrono::steady_clock::now() + spinTime;
    while (result == VK_NOT_READY && std::chrono::steady_clock::now() < deadline)
      result = vk.vkGetFenceStatus(vk.device, batch.fence);
  }
  while (result == VK_NOT_READY || result == VK_TIMEOUT)
    result = vk.vkWaitForFences(vk.device, 1, &batch.fence, VK_TRUE, UINT64_MAX);
  if (!succeeds(result, "finish the GPU's work"))
    return false;

  std::span<char> delivery = std::exchange(batch.delivery, {});
  std::copy_n(staging->mapped + batch.staging.offset + batch.stagingUsed - delivery.size(),
              delivery.size(), delivery.data());
  return true;
}

bool Queue::succeeds(VkResult result, const char *action) {
  if (result != VK_SUCCESS && !failure) {
    failure = describe(result, action);
    // Callers go on to free what the device may be using.
    vk.vkDeviceWaitIdle(vk.device);
  }
  return !failure;
}

} // namespace sarek::runtime::vulkan
