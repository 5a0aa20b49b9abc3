//! Getting a driver that compiles at the first draw to compile ahead of time, without holding up the window.
//!
//! Such a driver draws nothing else while it compiles. So a second device does that first, on a thread of low priority, and
//! leaves the result in the driver's cache on disk. The window's device then only has to load it.

use std::sync::mpsc;
use std::task::Poll;

use reglow_protocol::{SHADER_STACK_BYTES, Topology};

use super::fallback::Version;
use super::listing::Draw;
use super::planned::Plan;
use super::planner::Planner;
use super::prepared::Call;
use super::resources::Settings;
use crate::frame::record::{PlacedDraw, begin, begin_compute};
use crate::gpu::device::Gpu;
use crate::gpu::store::Pipeline;
use crate::gpu::threads::lower_priority;

/// Submits each of a plan's draws with too little to do for any shader to run.
pub fn prime(gpu: &Gpu, plan: &Plan) {
    let mut encoder = gpu.encoder("prime");
    let placed = PlacedDraw::new(Draw { site: None, kind: 0 });
    for pass in &plan.passes {
        for prepared in pass.prepared.iter().flatten() {
            // One vertex makes no line or triangle, but it is a whole point.
            let draws_points =
                prepared.key.raster.as_ref().is_some_and(|it| it.state.topology == Some(Topology::PointList));
            for pipeline in prepared.pipelines.iter().flatten().filter(|_| !draws_points) {
                match (pipeline, &prepared.call, &pass.output) {
                    (Pipeline::Render(pipeline), Call::Draw { buffers, .. }, Some(output)) => {
                        let mut pass = begin(&mut encoder, "prime", output, (0, false), None);
                        pass.set_pipeline(pipeline);
                        placed.bind(prepared, |index, group, offsets| pass.set_bind_group(index, group, offsets));
                        (0..)
                            .zip(buffers)
                            .for_each(|(slot, it)| pass.set_vertex_buffer(slot, it.buffer.slice(it.offset..)));
                        pass.draw(0..1, 0..1);
                    }
                    (Pipeline::Compute(pipeline), ..) => {
                        let mut pass = begin_compute(&mut encoder, "prime", None);
                        pass.set_pipeline(pipeline);
                        placed.bind(prepared, |index, group, offsets| pass.set_bind_group(index, group, offsets));
                        pass.dispatch_workgroups(0, 0, 0);
                    }
                    _ => {}
                }
            }
        }
    }
    gpu.queue.submit([encoder.finish()]);
}

/// What the second device is to compile.
pub struct Order {
    pub version: Version,
    pub settings: Settings,
    /// It is called when the work is done, or has failed.
    pub done: Box<dyn FnOnce() + Send>,
}

pub struct SecondDevice(mpsc::Sender<Order>);

impl SecondDevice {
    pub fn start(like: &Gpu) -> Self {
        let (sender, orders) = mpsc::channel::<Order>();
        let adapter = like.adapter.get_info();
        let work = move || {
            lower_priority();
            let gpu = Gpu::open(&Gpu::instance(), None).ok().filter(|gpu| gpu.adapter.get_info() == adapter);
            for first in &orders {
                let order = orders.try_iter().last().unwrap_or(first);
                gpu.iter().for_each(|gpu| _ = compile(gpu, &order));
                (order.done)();
            }
        };
        let thread = std::thread::Builder::new().name("second device".into()).stack_size(SHADER_STACK_BYTES);
        thread.spawn(work).expect("threads can be started");
        Self(sender)
    }

    /// An order that has not been begun is dropped for a later one.
    pub fn order(&self, order: Order) {
        let _ = self.0.send(order);
    }
}

fn compile(gpu: &Gpu, Order { version, settings, .. }: &Order) -> Option<()> {
    let _span = tracing::info_span!("compile on the second device").entered();
    let (sender, compiled) = mpsc::channel();
    let mut planner = Planner::new(gpu, move || _ = sender.send(()));
    let (plan, _) = loop {
        match planner.plan_aside(version, *settings) {
            Poll::Ready(planned) => break planned?,
            Poll::Pending => compiled.recv().ok()?,
        }
    };
    prime(gpu, &plan);
    gpu.finish().ok()
}
