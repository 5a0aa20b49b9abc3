//! Textures and storage images: their globals, and everything on them but filtering.

use naga::BinaryOperator::Subtract;
use naga::ScalarKind::{Float, Sint};
use naga::{
    AddressSpace, Expression, ImageClass, ImageDimension, ImageQuery, Statement, StorageAccess, StorageFormat,
    SwitchCase, SwitchValue, TypeInner,
};
use rspirv::spirv::{Dim, ImageFormat, ImageOperands, Op};

use super::memory::{Reference, Root, Step};
use super::module::Key;
use super::spirv::Id;
use super::ty::{Image, Ty};
use super::writer::{Expr, Writer};
use super::{Result, Unsupported};

/// One texture, by the name that the user sets it with.
pub struct Texture {
    pub name: String,
    pub image: Image,
    pub expr: Expr,
}

/// The optional operands of an instruction: a mask, then the operands of each bit in it.
#[derive(Clone, Copy)]
pub struct Extras<'a>(pub &'a [u32]);

impl<'a> Extras<'a> {
    pub fn get(self, wanted: ImageOperands) -> Option<&'a [Id]> {
        let (&mask, operands) = self.0.split_first().filter(|&(&mask, _)| mask & wanted.bits() != 0)?;
        let before = mask & (wanted.bits() - 1);
        Some(&operands[(before.count_ones() + (before & ImageOperands::GRAD.bits()).count_ones()) as usize..])
    }
}

impl Image {
    /// The coordinates that GLSL takes, without the layer.
    pub fn axes(&self) -> u32 {
        match self.dim {
            Dim::Dim1D => 1,
            Dim::Dim3D | Dim::DimCube => 3,
            _ => 2,
        }
    }

    /// A 1D texture is the first row of a 2D one.
    fn naga_type(&self, access: StorageAccess) -> Result<TypeInner> {
        let dim = match self.dim {
            Dim::Dim1D | Dim::Dim2D | Dim::DimRect => ImageDimension::D2,
            Dim::Dim3D => ImageDimension::D3,
            Dim::DimCube => ImageDimension::Cube,
            Dim::DimBuffer => return Err(Unsupported::new("a buffer texture").hint("use a `buffer` block")),
            _ => return Err(Unsupported::new("this kind of texture")),
        };
        let class = match self.storage {
            Some(format) => ImageClass::Storage { format: storage_format(format, self.kind)?, access },
            None if self.shadow => ImageClass::Depth { multi: self.multisampled },
            None => ImageClass::Sampled { kind: self.kind, multi: self.multisampled },
        };
        Ok(TypeInner::Image { dim, arrayed: self.arrayed, class })
    }
}

fn storage_format(format: ImageFormat, kind: naga::ScalarKind) -> Result<StorageFormat> {
    macro_rules! table {
        ($($glsl:ident $naga:ident),*) => {
            match format {
                // That of a target whose format is not given.
                ImageFormat::Unknown if kind == Float => Ok(StorageFormat::Rgba16Float),
                $(ImageFormat::$glsl => Ok(StorageFormat::$naga),)*
                _ => Err(Unsupported::new("an image of this format").hint("give one such as `layout(rgba32f)`")),
            }
        };
    }
    table! {
        Rgba32f Rgba32Float, Rg32f Rg32Float, R32f R32Float, Rgba16f Rgba16Float, Rg16f Rg16Float, R16f R16Float,
        Rgba8 Rgba8Unorm, Rg8 Rg8Unorm, R8 R8Unorm, Rgba8Snorm Rgba8Snorm, Rgba16 Rgba16Unorm, Rg16 Rg16Unorm,
        R16 R16Unorm, Rgb10A2 Rgb10a2Unorm, R11fG11fB10f Rg11b10Ufloat, Rgba32ui Rgba32Uint, Rg32ui Rg32Uint,
        R32ui R32Uint, Rgba16ui Rgba16Uint, Rgba8ui Rgba8Uint, R16ui R16Uint, R8ui R8Uint, Rgba32i Rgba32Sint,
        Rg32i Rg32Sint, R32i R32Sint, Rgba16i Rgba16Sint, Rgba8i Rgba8Sint
    }
}

impl Writer<'_> {
    /// Calls `write` with the texture at `reference`. For an array with a variable index, that is once an item, in a switch.
    fn with_texture(
        &self,
        reference: &Reference,
        access: StorageAccess,
        write: &dyn Fn(Texture) -> Result<()>,
    ) -> Result<()> {
        let Root::Variable(id) = reference.root else { return Err(Unsupported::new("a sampler in a variable")) };
        let variable = &self.spirv.variables[&id];
        let (mut name, mut ty) = (variable.name.clone(), variable.ty.clone());
        for (depth, &step) in reference.path.iter().enumerate() {
            let selector = match step {
                Step::Fixed(index) => {
                    (name, ty) = (ty.part_name(&name, index), ty.part(index));
                    continue;
                }
                Step::Variable(selector) => selector,
            };
            let case = |index| {
                let mut item = reference.clone();
                item.path[depth] = Step::Fixed(index);
                let (body, result) = self.nested(|| self.with_texture(&item, access, write));
                let value = if index + 1 == ty.count() { SwitchValue::Default } else { SwitchValue::I32(index as i32) };
                result.map(|()| SwitchCase { value, body, fall_through: false })
            };
            self.push(Statement::Switch { selector, cases: (0..ty.count()).map(case).collect::<Result<_>>()? });
            return Ok(());
        }
        let Ty::Image(image) = ty else { return Err(Unsupported::new("this use of a sampler")) };
        write(Texture { expr: self.texture(&name, image, access)?, name, image })
    }

    /// A storage image is given the access that the code makes of it, since many formats cannot be both read and written.
    fn texture(&self, name: &str, image: Image, mut access: StorageAccess) -> Result<Expr> {
        let key = Key::Texture(name.into());
        if let Some(&global) = self.lowering.globals.borrow().get(&key) {
            let module = &self.lowering.unit.borrow().module;
            if let TypeInner::Image { class: ImageClass::Storage { access: before, .. }, .. } =
                module.types[module.global_variables[global].ty].inner
            {
                access |= before;
            }
        }
        let ty = self.lowering.insert_type(None, image.naga_type(access).map_err(|error| error.at(name))?);
        let global = self.lowering.global(key, || self.lowering.add_global(name, AddressSpace::Handle, ty));
        self.lowering.unit.borrow_mut().module.global_variables[global].ty = ty;
        Ok(self.add(Expression::GlobalVariable(global)))
    }

    pub fn image(&self, op: Op, ty: &Ty, operands: &[Id]) -> Result<Expr> {
        let access = if op == Op::ImageRead { StorageAccess::LOAD } else { StorageAccess::empty() };
        let result = self.local_reference(None, ty.clone());
        self.with_texture(&self.reference(operands[0]), access, &|texture| {
            let query = |query| self.convert(self.add(Expression::ImageQuery { image: texture.expr, query }), Sint);
            let value = match op {
                Op::ImageFetch | Op::ImageRead => self.fetch(&texture, operands[1], Extras(&operands[2..])),
                Op::ImageQueryLevels => query(ImageQuery::NumLevels),
                Op::ImageQuerySamples => query(ImageQuery::NumSamples),
                Op::ImageQuerySize | Op::ImageQuerySizeLod => {
                    let size = query(ImageQuery::Size { level: operands.get(1).map(|&level| self.value(level)) });
                    let sides = (0..ty.count() - u32::from(texture.image.arrayed)).map(|axis| self.part(size, axis));
                    self.compose(ty, sides.chain(texture.image.arrayed.then(|| query(ImageQuery::NumLayers))))
                }
                _ => self.sample(op, &texture, &operands[1..])?,
            };
            self.store(&result, value);
            Ok(())
        })?;
        Ok(self.load(&result))
    }

    pub fn image_write(&self, operands: &[Id]) -> Result<()> {
        self.with_texture(&self.reference(operands[0]), StorageAccess::STORE, &|texture| {
            let (coordinate, array_index) = self.texel(&texture, operands[1], None);
            let value = self.value(operands[2]);
            self.push(Statement::ImageStore { image: texture.expr, coordinate, array_index, value });
            Ok(())
        })
    }

    fn fetch(&self, texture: &Texture, position: Id, extras: Extras) -> Expr {
        let extra = |kind| extras.get(kind).map(|ids| self.value(ids[0]));
        let (coordinate, array_index) = self.texel(texture, position, extra(ImageOperands::CONST_OFFSET));
        let levels = texture.image.storage.is_none() && !texture.image.multisampled;
        let level = levels.then(|| extra(ImageOperands::LOD).unwrap_or_else(|| self.int(0)));
        let sample = extra(ImageOperands::SAMPLE);
        self.add(Expression::ImageLoad { image: texture.expr, coordinate, array_index, sample, level })
    }

    /// The coordinate and the layer in a vector of integers.
    fn texel(&self, texture: &Texture, position: Id, offset: Option<Expr>) -> (Expr, Option<Expr>) {
        let (axes, components) =
            (texture.image.axes(), self.components(self.value(position), self.ty(position).count()));
        let mut coordinate = self.compose(&Ty::Vector(Sint, axes), components[..axes as usize].iter().copied());
        if let Some(offset) = offset {
            coordinate = self.binary(coordinate, naga::BinaryOperator::Add, offset);
        }
        if texture.image.multisampled {
            // Such a texture is always a target, which is stored top row first and of which no flipped copy can be made.
            let size =
                self.add(Expression::ImageQuery { image: texture.expr, query: ImageQuery::Size { level: None } });
            let last_row = self.binary(self.part(self.convert(size, Sint), 1), Subtract, self.int(1));
            let row = self.binary(last_row, Subtract, self.part(coordinate, 1));
            coordinate = self.compose(&Ty::Vector(Sint, 2), [self.part(coordinate, 0), row]);
        }
        (self.widen(texture, coordinate, Sint), texture.image.arrayed.then(|| components[axes as usize]))
    }

    /// Gives a 1D texture's coordinate a Y of zero.
    pub fn widen(&self, texture: &Texture, coordinate: Expr, kind: naga::ScalarKind) -> Expr {
        match texture.image.axes() {
            1 => self.compose(&Ty::Vector(kind, 2), [coordinate, self.zero(&Ty::Vector(kind, 1))]),
            _ => coordinate,
        }
    }
}
