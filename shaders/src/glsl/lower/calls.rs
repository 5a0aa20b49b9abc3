//! Functions. One that takes samplers is written anew for each set of them, so textures are never arguments.

use naga::{AddressSpace, Expression, FunctionResult, Handle, Span, Statement, TypeInner};

use super::Result;
use super::flow::Exits;
use super::memory::{Reference, Root};
use super::module::Lowering;
use super::spirv::Id;
use super::ty::Ty;
use super::writer::{Expr, Writer};

impl<'a> Lowering<'a> {
    /// `textures` are the arguments that hold samplers. Their variable indices are passed in their stead.
    pub fn function(&'a self, id: Id, textures: Vec<Reference<()>>) -> Result<Handle<naga::Function>> {
        let key = (id, textures);
        if let Some(&known) = self.functions.borrow().get(&key) {
            return Ok(known);
        }
        let (source, writer) = (&self.spirv.functions[&id], Writer::new(self));
        let mut textures = key.1.iter();
        for &(parameter, type_id) in &source.parameters {
            let (name, ty) = (self.spirv.name(parameter), self.spirv.types[&type_id].clone());
            if is_opaque(&ty) {
                let index = |()| writer.argument("", self.naga_type(&Ty::INT), None);
                writer.references.borrow_mut().extend(textures.next().map(|texture| (parameter, texture.map(index))));
            } else if self.spirv.pointers.contains(&type_id) {
                let pointer = TypeInner::Pointer { base: self.naga_type(&ty), space: AddressSpace::Function };
                let pointer = writer.argument(name, self.insert_type(None, pointer), None);
                writer.references.borrow_mut().insert(parameter, Reference::new(Root::Pointer(pointer), ty));
            } else {
                let value = writer.argument(name, self.naga_type(&ty), None);
                writer.values.borrow_mut().insert(parameter, (value, ty));
            }
        }
        writer.write_from(source.first_block, Exits::default())?;

        let ty = Some(&self.spirv.types[&source.result]).filter(|ty| !matches!(ty, Ty::Void));
        if !writer.has_returned() {
            writer.set_span(Span::UNDEFINED);
            writer.push(Statement::Return { value: ty.map(|ty| writer.zero(ty)) });
        }
        let result = ty.map(|ty| FunctionResult { ty: self.naga_type(ty), binding: None });
        // glslang appends the types of the parameters.
        let name = self.spirv.name(id).split('(').next().map(Into::into);
        let function = naga::Function { name, result, ..writer.finish() };
        let handle = self.unit.borrow_mut().module.functions.append(function, self.span(source.line));
        self.functions.borrow_mut().insert(key, handle);
        Ok(handle)
    }
}

impl Writer<'_> {
    pub fn call(&self, callee: Id, operands: &[Id], ty: &Ty) -> Result<Option<Expr>> {
        let (mut arguments, mut textures) = (Vec::new(), Vec::new());
        for (&operand, (_, type_id)) in operands.iter().zip(&self.spirv.functions[&callee].parameters) {
            if is_opaque(&self.spirv.types[type_id]) {
                textures.push(self.reference(operand).map(|index| arguments.push(index)));
            } else if self.spirv.pointers.contains(type_id) {
                // glslang passes a variable made for this call. If it stored nothing there, the parameter is `out`.
                let reference = self.reference(operand);
                if !self.assigned.borrow().contains(&operand) {
                    self.store(&reference, self.zero(&reference.ty));
                }
                arguments.push(self.pointer(&reference));
            } else {
                arguments.push(self.value(operand));
            }
        }
        let function = self.lowering.function(callee, textures)?;
        let result = (!matches!(ty, Ty::Void)).then(|| self.add(Expression::CallResult(function)));
        self.push(Statement::Call { function, arguments, result });
        Ok(result)
    }
}

fn is_opaque(ty: &Ty) -> bool {
    ty.has_image() || matches!(ty, Ty::Void)
}
