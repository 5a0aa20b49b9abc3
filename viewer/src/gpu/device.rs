//! The device, and what it can do.

use std::error::Error;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use wgpu::{Features, TextureFormat, TextureFormatFeatureFlags, TextureFormatFeatures};

use super::adapters;
use super::quirks::Quirks;

/// Set to 1, it leaves out every optional feature, so that a project runs as on the least capable device.
const BASELINE: &str = "REGLOW_BASELINE_GPU";

const NO_DRIVER: &str = "no graphics driver was found. Install your GPU's driver, or Mesa's software one (Debian and \
    Ubuntu: `apt install mesa-vulkan-drivers libvulkan1`). `reglow check` works without one";

const OPTIONAL: Features = Features::FLOAT32_FILTERABLE
    .union(Features::FLOAT32_BLENDABLE)
    .union(Features::TEXTURE_FORMAT_16BIT_NORM)
    .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
    .union(Features::DEPTH32FLOAT_STENCIL8)
    .union(Features::TIMESTAMP_QUERY)
    .union(Features::VERTEX_WRITABLE_STORAGE)
    .union(Features::CLIP_DISTANCES)
    .union(Features::PRIMITIVE_INDEX)
    .union(Features::SHADER_F16)
    .union(Features::SHADER_F64)
    .union(Features::SHADER_INT64)
    .union(Features::SUBGROUP)
    .union(Features::TEXTURE_COMPRESSION_BC)
    .union(Features::TEXTURE_COMPRESSION_ETC2)
    .union(Features::TEXTURE_COMPRESSION_ASTC);

#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub features: Features,
    pub limits: Arc<wgpu::Limits>,
    pub quirks: Quirks,
    loss: Arc<OnceLock<String>>,
    /// Set once some commands have taken so long that the system may have stopped them.
    overtime: Arc<OnceLock<Duration>>,
}

impl Gpu {
    pub fn instance() -> wgpu::Instance {
        let descriptor = wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        wgpu::Instance::new(descriptor.with_env())
    }

    /// Opens the best adapter that works.
    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> anyhow::Result<Self> {
        Self::open_telling(instance, surface, |adapter, error| {
            tracing::warn!(name = %adapter.name, backend = %adapter.backend, "fallback: passed over, as {error:#}");
        })
    }

    /// As [`Self::open`], and tells of each better adapter why it was `passed_over`.
    pub fn open_telling(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface>,
        mut passed_over: impl FnMut(wgpu::AdapterInfo, anyhow::Error),
    ) -> anyhow::Result<Self> {
        let _span = tracing::info_span!("open device").entered();
        let adapters = adapters::ranked(instance, surface);
        let (last, better) = adapters.split_last().context(NO_DRIVER)?;
        for (index, adapter) in better.iter().enumerate() {
            let info = adapter.get_info();
            // Trying the compiler takes time, which is well spent only if another back end could step in.
            let has_alternative = adapters[index..].iter().any(|later| later.get_info().backend != info.backend);
            let gpu = Self::open_adapter(adapter.clone());
            match gpu.and_then(|gpu| if has_alternative { gpu.if_it_compiles() } else { Ok(gpu) }) {
                Ok(gpu) => return Ok(gpu),
                Err(error) => passed_over(info, error),
            }
        }
        Self::open_adapter(last.clone())
    }

    fn open_adapter(adapter: wgpu::Adapter) -> anyhow::Result<Self> {
        let baseline = std::env::var_os(BASELINE).is_some_and(|value| value == "1");
        let features = if baseline { Features::empty() } else { adapter.features() & OPTIONAL };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("reglow"),
            required_features: features,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).context("the graphics device would not open")?;
        // wgpu's own handler panics.
        device
            .on_uncaptured_error(Arc::new(|error| eprintln!("warning: the GPU refused a command: {}", cause(&error))));
        let loss = Arc::new(OnceLock::new());
        let lost = Arc::clone(&loss);
        device.set_device_lost_callback(move |_, message| drop(lost.set(message)));
        let info = adapter.get_info();
        let quirks = Quirks::of(&info);
        tracing::info!(name = %info.name, backend = %info.backend, kind = ?info.device_type, "adapter");
        tracing::info!(name = %info.driver, version = %info.driver_info, ?quirks, "driver");
        tracing::info!(missing = ?(OPTIONAL - features), "optional features");
        let (limits, overtime) = (Arc::new(device.limits()), Arc::default());
        Ok(Self { limits, quirks, adapter, device, queue, features, loss, overtime })
    }

    fn if_it_compiles(self) -> anyhow::Result<Self> {
        let compiled = self.checked(|| adapters::compile_sample(&self.device));
        compiled.map(|_| self).map_err(|reason| anyhow!("it cannot compile shaders: {reason}"))
    }

    /// The optional features that Reglow can use and this device lacks.
    pub(super) fn missing_features(&self) -> Features {
        OPTIONAL - self.features
    }

    /// Fails once the device is lost.
    pub fn health(&self) -> anyhow::Result<()> {
        self.loss.get().map_or(Ok(()), |message| Err(anyhow!("the graphics device was lost: {message}")))
    }

    /// Waits for all the commands that have been submitted.
    pub fn finish(&self) -> anyhow::Result<()> {
        let start = Instant::now();
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        self.note_wait(start.elapsed());
        self.health()
    }

    /// Takes note of how long the GPU took over some commands, which is the only sign of a silent timeout.
    pub(crate) fn note_wait(&self, waited: Duration) {
        if self.quirks.silent_timeout.is_some_and(|limit| waited >= limit) && self.overtime.set(waited).is_ok() {
            eprintln!("warning: the GPU took {waited:.1?} over one frame, so the system may have cut it short");
        }
    }

    /// Counts the device as lost after what may have been a silent timeout, as other systems report it to be.
    pub(crate) fn lose_after_timeout(&self) {
        if let Some(waited) = self.overtime.get() {
            let _ = self.loss.set(format!("a frame timed out after {waited:.1?}"));
        }
    }

    /// Runs `work`, and fails with the device's reason if it refuses any of it.
    pub(crate) fn checked<T>(&self, work: impl FnOnce() -> T) -> Result<T, String> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let value = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.first().map_or(Ok(value), |error| Err(cause(error)))
    }

    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    pub(crate) fn format_features(&self, format: TextureFormat) -> TextureFormatFeatures {
        let mut features = match self.features.contains(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) {
            true => self.adapter.get_texture_format_features(format),
            false => format.guaranteed_format_features(self.features),
        };
        // DX12 answers for the colour format through which depth is read, and then refuses to make such a texture.
        if format.is_depth_stencil_format() {
            features.allowed_usages -= wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::STORAGE_ATOMIC;
        }
        features
    }

    pub(crate) fn can_filter(&self, format: TextureFormat) -> bool {
        format.sample_type(None, Some(self.features)) == Some(wgpu::TextureSampleType::Float { filterable: true })
    }

    pub(crate) fn can_blend(&self, format: TextureFormat) -> bool {
        self.format_features(format).flags.contains(TextureFormatFeatureFlags::BLENDABLE)
    }

    pub(crate) fn depth_format(&self, stencil: bool) -> TextureFormat {
        match stencil {
            false => TextureFormat::Depth32Float,
            true if self.features.contains(Features::DEPTH32FLOAT_STENCIL8) => TextureFormat::Depth32FloatStencil8,
            true => {
                tracing::debug!("fallback: depth with stencil has 24 bits");
                TextureFormat::Depth24PlusStencil8
            }
        }
    }

    /// What the offset of a uniform or storage binding must be a multiple of.
    pub(crate) fn offset_alignment(&self) -> usize {
        self.limits.min_uniform_buffer_offset_alignment.max(self.limits.min_storage_buffer_offset_alignment) as usize
    }

    /// The size of the largest buffer that dynamic offsets are to point into.
    pub(crate) fn most_uniform_bytes(&self) -> u64 {
        self.limits.max_buffer_size.min(1 << 30)
    }

    pub fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }
}

/// A view of the whole of a texture.
pub fn whole_view(label: &str, texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor { label: Some(label), ..Default::default() })
}

/// The reasons in an error, without the names of wgpu's own calls.
fn cause(error: &wgpu::Error) -> String {
    let chain = std::iter::successors(error.source().and_then(Error::source), |&error| error.source());
    let reasons: Vec<String> = chain.map(ToString::to_string).collect();
    let text = if reasons.is_empty() { error.to_string() } else { reasons.join(": ") };
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
