//! `texture` and its many kin.

use naga::BinaryOperator::{Add, Divide, Multiply, Subtract};
use naga::ScalarKind::{Float, Sint};
use naga::{
    AddressSpace, DerivativeAxis, DerivativeControl, Expression, ImageQuery, MathFunction, SampleLevel, ShaderStage,
    SwizzleComponent, TypeInner,
};
use rspirv::spirv::{Dim, ImageOperands, Op};

use super::images::{Extras, Texture};
use super::module::Key;
use super::spirv::Id;
use super::ty::Ty;
use super::writer::{Expr, Writer};
use super::{Result, Unsupported};

impl Writer<'_> {
    /// `operands` start with the coordinate.
    pub fn sample(&self, op: Op, texture: &Texture, operands: &[Id]) -> Result<Expr> {
        let (image, axes) = (texture.image, texture.image.axes());
        let projective = (Op::ImageSampleProjImplicitLod..=Op::ImageSampleProjDrefExplicitLod).contains(&op);
        let gathers = matches!(op, Op::ImageGather | Op::ImageDrefGather);
        let compares = image.shadow && op != Op::ImageQueryLod;
        let extras = Extras(&operands[1 + usize::from(compares || gathers)..]);
        let extra = |kind| extras.get(kind).map(|ids| self.value(ids[0]));
        if extras.get(ImageOperands::CONST_OFFSETS).is_some() {
            return Err(Unsupported::new("`textureGatherOffsets`").hint("call `textureGatherOffset` for each offset"));
        }

        let (position, count) = (self.value(operands[0]), self.ty(operands[0]).count());
        let mut coordinate = if count == axes { position } else { self.truncate(position, &Ty::Vector(Float, axes)) };
        let mut depth_ref = compares.then(|| self.value(operands[1]));
        if projective {
            let w = self.part(position, axes);
            coordinate = self.binary(coordinate, Divide, self.splat(w, axes));
            depth_ref = depth_ref.map(|depth| self.binary(depth, Divide, w));
        }
        coordinate = self.widen(texture, coordinate, Float);
        if image.dim == Dim::DimRect {
            coordinate = self.binary(coordinate, Divide, self.size(texture));
        }
        if let Some(offset) = extra(ImageOperands::OFFSET) {
            coordinate =
                self.binary(coordinate, Add, self.binary(self.convert(offset, Float), Divide, self.size(texture)));
        }
        if op == Op::ImageQueryLod {
            return Ok(self.level_of_detail(texture, coordinate));
        }
        let array_index = image.arrayed.then(|| self.layer(texture, self.part(position, axes)));
        if image.kind != Float && !gathers {
            return Ok(self.nearest(texture, coordinate, array_index));
        }

        let gradient = |id| self.widen(texture, self.value(id), Float);
        let level = match (extra(ImageOperands::LOD), extra(ImageOperands::BIAS), extras.get(ImageOperands::GRAD)) {
            _ if gathers => SampleLevel::Zero,
            (None, None, None) if self.lowering.stage == ShaderStage::Fragment => SampleLevel::Auto,
            _ if compares => SampleLevel::Zero,
            (Some(level), ..) => SampleLevel::Exact(level),
            (_, Some(bias), _) => SampleLevel::Bias(bias),
            (.., Some(&[x, y, ..])) => SampleLevel::Gradient { x: gradient(x), y: gradient(y) },
            _ => SampleLevel::Zero,
        };
        let channel = if compares { None } else { operands.get(1).and_then(|&id| self.spirv.integer(id)) };
        Ok(self.add(Expression::ImageSample {
            image: texture.expr,
            sampler: self.sampler(texture),
            gather: gathers.then(|| SwizzleComponent::XYZW[channel.unwrap_or(0) as usize]),
            coordinate,
            array_index,
            offset: extra(ImageOperands::CONST_OFFSET).map(|offset| self.widen(texture, offset, Sint)),
            level,
            depth_ref,
            clamp_to_edge: false,
        }))
    }

    fn sampler(&self, texture: &Texture) -> Expr {
        let name = format!("{}_sampler", texture.name);
        let global = self.lowering.global(Key::Sampler(texture.name.clone()), || {
            let ty = self.lowering.insert_type(None, TypeInner::Sampler { comparison: texture.image.shadow });
            self.lowering.add_global(&name, AddressSpace::Handle, ty)
        });
        self.add(Expression::GlobalVariable(global))
    }

    fn query(&self, texture: &Texture, query: ImageQuery) -> Expr {
        self.convert(self.add(Expression::ImageQuery { image: texture.expr, query }), Float)
    }

    fn size(&self, texture: &Texture) -> Expr {
        self.query(texture, ImageQuery::Size { level: None })
    }

    /// Clamps `value` to the indices of the things that `count` counts.
    fn within(&self, texture: &Texture, value: Expr, count: ImageQuery) -> Expr {
        let last = self.binary(self.query(texture, count), Subtract, self.float(1.0));
        self.math(MathFunction::Clamp, &[value, self.float(0.0), last])
    }

    fn layer(&self, texture: &Texture, layer: Expr) -> Expr {
        self.convert(self.within(texture, self.math(MathFunction::Round, &[layer]), ImageQuery::NumLayers), Sint)
    }

    /// WebGPU samples no texture of integers, which cannot be filtered anyway.
    fn nearest(&self, texture: &Texture, coordinate: Expr, array_index: Option<Expr>) -> Expr {
        let texel = self.binary(self.math(MathFunction::Fract, &[coordinate]), Multiply, self.size(texture));
        let (coordinate, level) = (self.convert(texel, Sint), Some(self.int(0)));
        self.add(Expression::ImageLoad { image: texture.expr, coordinate, array_index, sample: None, level })
    }

    /// `textureQueryLod`. A cube's directions span two units across a face.
    fn level_of_detail(&self, texture: &Texture, coordinate: Expr) -> Expr {
        let size = self.size(texture);
        let texel = if texture.image.dim == Dim::DimCube {
            let half = self.binary(self.part(size, 0), Multiply, self.float(0.5));
            self.binary(self.math(MathFunction::Normalize, &[coordinate]), Multiply, half)
        } else {
            self.binary(coordinate, Multiply, size)
        };
        let length = |axis| self.math(MathFunction::Length, &[self.slope(texel, axis, DerivativeControl::None)]);
        let longest = self.math(MathFunction::Max, &[length(DerivativeAxis::X), length(DerivativeAxis::Y)]);
        let level = self.math(MathFunction::Log2, &[longest]);
        self.compose(&Ty::Vector(Float, 2), [self.within(texture, level, ImageQuery::NumLevels), level])
    }
}
