// OTB finds each application in a library of its name. NEPHOS_APPLICATION is that name.
namespace itk {
class ObjectFactoryBase;
}
namespace nephos {
itk::ObjectFactoryBase* application_factory(const char* name);
}

extern "C" itk::ObjectFactoryBase* itkLoad() { return nephos::application_factory(NEPHOS_APPLICATION); }
