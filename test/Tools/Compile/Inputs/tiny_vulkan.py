"""Just enough of Vulkan to run a compute shader. It shares nothing with Sarek's runtime."""

import ctypes
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_float, c_uint32, c_uint64

import numpy as np

vk = ctypes.CDLL("libvulkan.so.1")

UNIFORM_BUFFER, STORAGE_BUFFER = 6, 7
COMPUTE_STAGE, COMPUTE_BIND_POINT = 0x20, 1
HOST_VISIBLE_AND_COHERENT = 6
WHOLE_SIZE = c_uint64(2**64 - 1)
NULL = c_uint64(0)


def struct(*members: object) -> ctypes.Structure:
    """An int is a uint32, and a struct or an array stands for its address."""

    def convert(member):
        if isinstance(member, ctypes.Structure | ctypes.Array):
            return ctypes.pointer(member)
        return c_uint32(member) if isinstance(member, int) else member

    values = [convert(member) for member in members]
    fields = [(f"m{number}", type(value)) for number, value in enumerate(values)]
    return type("Struct", (ctypes.Structure,), {"_fields_": fields})(*values)


def array(items: Sequence[ctypes.Structure]) -> ctypes.Array:
    """A copy of the items' bytes."""
    return ctypes.create_string_buffer(b"".join(map(bytes, items)))


def call(name: str, *arguments: object) -> None:
    passed = (byref(x) if isinstance(x, ctypes.Structure) else x for x in arguments)
    if (result := getattr(vk, name)(*passed)) < 0:
        raise RuntimeError(f"{name} failed with {result}")


def create(name: str, *arguments: object) -> c_uint64:
    handle = c_uint64()
    call(name, *arguments, byref(handle))
    return handle


class Gpu:
    def __init__(self) -> None:
        application = struct(0, NULL, NULL, 0, NULL, 0, 1 << 22 | 1 << 12)
        instance = create(
            "vkCreateInstance", struct(1, NULL, 0, application, 0, NULL, 0, NULL), NULL
        )
        physical = create("vkEnumeratePhysicalDevices", instance, byref(c_uint32(1)))
        features = (c_uint32 * 55)()
        vk.vkGetPhysicalDeviceFeatures(physical, features)
        queues = struct(2, NULL, 0, 0, 1, (c_float * 1)(1))
        description = struct(3, NULL, 0, 1, queues, 0, NULL, 0, NULL, features)
        self.device = create("vkCreateDevice", physical, description, NULL)
        self.queue = c_uint64()
        vk.vkGetDeviceQueue(self.device, 0, 0, byref(self.queue))

        memory = (c_uint32 * 130)()
        vk.vkGetPhysicalDeviceMemoryProperties(physical, memory)
        flags = [flags & HOST_VISIBLE_AND_COHERENT for flags in memory[1 : 1 + 2 * memory[0] : 2]]
        self.memory_type = flags.index(HOST_VISIBLE_AND_COHERENT)

    def create(self, kind: str, *description: object) -> c_uint64:
        return create(f"vkCreate{kind}", self.device, struct(*description), NULL)

    def buffer(self, contents: bytes) -> tuple[c_uint64, np.ndarray]:
        """A buffer, and its bytes."""
        size = c_uint64(len(contents) // 256 * 256 + 256)
        buffer = self.create("Buffer", 12, NULL, 0, size, 0x30, 0, 0, NULL)
        request = struct(5, NULL, size, self.memory_type)
        memory = create("vkAllocateMemory", self.device, request, NULL)
        call("vkBindBufferMemory", self.device, buffer, memory, NULL)
        address = create("vkMapMemory", self.device, memory, NULL, WHOLE_SIZE, 0)
        mapped = np.ctypeslib.as_array((ctypes.c_uint8 * size.value).from_address(address.value))
        mapped[: len(contents)] = np.frombuffer(contents, np.uint8)
        return buffer, mapped[: len(contents)]

    def run(
        self,
        spirv: bytes,
        entry: str,
        bindings: dict[int, tuple[int, c_uint64]],
        pushed: bytes,
        grid: Sequence[int],
    ) -> None:
        """`bindings` has the kind of each descriptor, and its buffer."""
        slots = [struct(n, kind, 1, COMPUTE_STAGE, NULL) for n, (kind, _) in bindings.items()]
        set_layout = struct(
            self.create("DescriptorSetLayout", 32, NULL, 0, len(slots), array(slots))
        )
        push_range = struct(COMPUTE_STAGE, 0, 128)
        layout = self.create("PipelineLayout", 30, NULL, 0, 1, set_layout, 1, push_range)
        code = ctypes.create_string_buffer(spirv)
        module = self.create("ShaderModule", 16, NULL, 0, c_uint64(len(spirv)), code)
        stage = (c_uint64(18), NULL, 0, COMPUTE_STAGE, module, c_char_p(entry.encode()), NULL)
        description = struct(29, NULL, 0, *stage, layout, NULL, 0)
        pipeline = create("vkCreateComputePipelines", self.device, NULL, 1, description, NULL)

        sizes = array([struct(UNIFORM_BUFFER, 1), struct(STORAGE_BUFFER, 64)])
        pool = self.create("DescriptorPool", 33, NULL, 0, 1, 2, sizes)
        request = struct(34, NULL, pool, 1, set_layout)
        descriptors = create("vkAllocateDescriptorSets", self.device, request)
        for number, (kind, buffer) in bindings.items():
            whole = struct(buffer, NULL, WHOLE_SIZE)
            write = struct(35, NULL, descriptors, number, 0, 1, kind, NULL, whole, NULL)
            vk.vkUpdateDescriptorSets(self.device, 1, byref(write), 0, NULL)

        request = struct(40, NULL, self.create("CommandPool", 39, NULL, 0, 0), 0, 1)
        commands = create("vkAllocateCommandBuffers", self.device, request)
        call("vkBeginCommandBuffer", commands, struct(42, NULL, 0, NULL))
        vk.vkCmdBindPipeline(commands, COMPUTE_BIND_POINT, pipeline)
        vk.vkCmdBindDescriptorSets(
            commands, COMPUTE_BIND_POINT, layout, 0, 1, byref(descriptors), 0, NULL
        )
        vk.vkCmdPushConstants(commands, layout, COMPUTE_STAGE, 0, 128, pushed.ljust(128, b"\0"))
        vk.vkCmdDispatch(commands, *grid)
        call("vkEndCommandBuffer", commands)
        submission = struct(4, NULL, 0, NULL, NULL, 1, struct(commands), 0, NULL)
        call("vkQueueSubmit", self.queue, 1, submission, NULL)
        call("vkQueueWaitIdle", self.queue)
